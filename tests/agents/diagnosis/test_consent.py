"""A customer's answer to a request for consent: by button, in the reply box, through the API and by mail."""

import re

import pytest

from agents import audit
from agents.diagnosis.approvals import approve, reject
from agents.models import ToolCall
from tests.agents.driving import outcomes, proposal, reply, said_by_ai, session_of, work, write
from tests.agents.fixing import MARKUP, RELINK_STEP, last_call, steps_of, using
from tests.tickets.mail.letters import answer, letter, parsed, text_of
from tickets.mail import inbox, outbox
from tickets.models import OutgoingMail

SECOND_STEP = {"id": "second", "tool": "relink", "arguments": {"device": "tablet"}}
OWN_WAY = "Das mache ich selbst."
ONLY_THE_FIRST = ["declined", "awaiting_consent"]


@pytest.fixture(autouse=True)
def audited(db):
    yield
    assert audit.violations() == []


@pytest.fixture
def two_requests(claude, ticket, sync):
    """The first request waits, and a second follows if it is declined. The model reads each reply as a no."""
    sync.add_relink("medium")
    sync.add_runbook([RELINK_STEP, SECOND_STEP, {"id": "restart", "say": "Restart the app."}])
    claude.script(proposal())
    claude.otherwise = proposal(reading="withdrawn", declines=True)
    work()


@pytest.fixture
def newest_mail(mailoutbox):
    def send():
        outbox.send_due()
        return parsed(mailoutbox[-1].message().as_bytes())

    return send


@pytest.fixture
def deliver(product):
    def receive(raw):
        inbox.receive(product=product, raw=raw)
        work()

    return receive


def statuses():
    return list(ToolCall.objects.filter(tool_key="relink").values_list("status", flat=True))


def open_tab(browser, ticket):
    """Gives a function that sends the reply box of the page as it is now."""
    url = f"/tickets/{ticket.pk}/"
    key = re.search(r'name="form_key" value="([^"]+)"', browser.get(url).text)[1]

    def send(body):
        assert browser.post(url, {"action": "reply", "body": body, "form_key": key}).status_code == 302
        work()

    return send


@pytest.mark.parametrize("words", ["No thanks", OWN_WAY])
def test_a_stale_or_repeated_no_in_the_portal_declines_nothing_newer(two_requests, ticket, signed_in, words):
    browser = signed_in(ticket.requester)
    tab, other_tab = open_tab(browser, ticket), open_tab(browser, ticket)
    tab(words)
    tab(words)
    other_tab("No.")
    other_tab("I said that I do not want it")
    assert (statuses(), outcomes(ticket)) == (ONLY_THE_FIRST, [None])

    open_tab(browser, ticket)(words)
    assert (statuses(), said_by_ai(ticket)[-1]) == (["declined", "declined"], "Restart the app.")


def test_a_second_press_on_decline_is_refused(two_requests, ticket, signed_in):
    browser, press = signed_in(ticket.requester), {"action": f"reject:{last_call().pk}"}
    codes = []
    for _ in range(2):
        codes.append(browser.post(f"/tickets/{ticket.pk}/", press).status_code)
        work()
    assert (codes, statuses()) == ([302, 409], ONLY_THE_FIRST)


@pytest.mark.parametrize("words", ["no", OWN_WAY])
def test_a_no_through_the_api_declines_only_what_it_answers(two_requests, ticket, api, words):
    client, route = api(ticket.requester), f"/api/tickets/{ticket.pk}/messages"

    def send(body, **fields):
        response = client.post(route, {"body": body, **fields}, format="json")
        work()
        return response.status_code

    first_request = ticket.messages.last().pk
    assert [send(words), send(words), send(words), send("Nope", in_reply_to=first_request)] == [201] * 4
    assert (send(words, in_reply_to=10**30), statuses()) == (400, ONLY_THE_FIRST)

    send(words, in_reply_to=ticket.messages.last().pk)
    assert statuses() == ["declined", "declined"]


@pytest.mark.parametrize("words", ["No", "No thanks", f"{OWN_WAY}\n\nPat"])
def test_a_mailed_no_declines_the_action_in_the_mail_that_it_answers(
    two_requests, ticket, newest_mail, deliver, words
):
    request = newest_mail()
    refusal = answer(request, words)
    for raw in (refusal, refusal, answer(request, words)):
        deliver(raw)
    assert ticket.messages.filter(author_role="customer").last().body == words
    assert (statuses(), outcomes(ticket)) == (ONLY_THE_FIRST, [None])

    deliver(answer(newest_mail(), words))  # This mail is a reminder of the second request.
    assert statuses() == ["declined", "declined"]


def test_a_forged_no_declines_nothing_and_the_customer_can_still_allow(
    two_requests, ticket, sync, newest_mail, deliver
):
    sender = {"From": ticket.requester.email}
    deliver(answer(newest_mail(), "Hello", Message_ID="<theirs@pat>"))
    forged = re.sub(r"\.[0-9a-f]{20}@", f".{'0' * 20}@", newest_mail()["Message-ID"])
    waiting = last_call()
    deliver(letter("No", References=f"<theirs@pat> {forged}", **sender))
    ticket.refresh_from_db()
    assert (last_call(), last_call().status) == (waiting, "awaiting_consent")
    assert not ticket.identity_confirmed

    approve(call=last_call(), actor=ticket.requester)
    work()
    assert len(sync.sent("/relink")) == 1


def test_the_mail_shows_the_exact_action_and_a_mailed_yes_leads_to_the_button(
    waiting, claude, ticket, sync, newest_mail, deliver, signed_in
):
    call = waiting("medium")
    request = newest_mail()
    assert f'device: "{MARKUP}"' in text_of(request)
    assert "&lt;img src=x" in request.get_body(["html"]).get_content()

    claude.script(proposal(reading="answer"))
    deliver(answer(request, "Yes, go ahead"))
    reminder = text_of(newest_mail())
    assert "cannot take a written yes" in reminder and MARKUP in reminder

    browser, page = signed_in(ticket.requester), re.search(r"/tickets/\d+/", reminder)[0]
    assert f'value="approve:{call.pk}"' in browser.get(page).text
    assert (statuses(), sync.sent("/relink")) == (["awaiting_consent"], [])


@pytest.mark.parametrize(("decide", "line"), [(approve, "Allowed:"), (reject, "Declined:")])
def test_a_press_leaves_a_line_that_is_neither_mailed_nor_diagnosed(
    two_requests, claude, ticket, staff, signed_in, decide, line
):
    decide(call=last_call(), actor=ticket.requester)
    assert OutgoingMail.objects.count() == 1
    work()
    assert len(claude.requests) == 1
    for user, url in [(ticket.requester, f"/tickets/{ticket.pk}/"), (staff, ticket.get_absolute_url())]:
        assert f"<strong>{line}</strong> Signs one device out" in signed_in(user).get(url).text


@pytest.mark.parametrize(("words", "declines"), [("No thanks", False), ("No.", False), (OWN_WAY, True)])
def test_a_refusal_after_a_question_about_the_action_declines_it(waiting, claude, ticket, words, declines):
    waiting("medium")
    claude.script(
        proposal(reading="question", reply="Your files stay."),
        proposal(reading="withdrawn", declines=declines),
    )
    reply(ticket, "Will I lose my files?")
    reply(ticket, words)

    assert (statuses(), outcomes(ticket)) == (["declined"], [None])
    assert said_by_ai(ticket)[-1] == "Choose Resume in the tray menu."
    assert len(claude.requests) == session_of(ticket).diagnoses.count() == 3


def test_a_refusal_in_a_runbook_is_recorded_on_its_step(two_requests, claude, ticket):
    reply(ticket, OWN_WAY)
    assert (steps_of(ticket), len(claude.requests)) == ([("relink", "declined"), ("second", "waiting")], 2)


def test_a_bare_no_to_another_question_declines_nothing(waiting, claude, ticket):
    waiting("medium")
    claude.script(proposal(confidence=0.5, question="Is it a laptop?"), using(reading="answer"))
    reply(ticket, "Hm.")
    reply(ticket, "No")
    assert statuses() == ["awaiting_consent"]


def test_a_refusal_does_not_undo_a_later_press_on_allow(two_requests, ticket, sync):
    write(ticket, OWN_WAY)
    approve(call=last_call(), actor=ticket.requester)
    work()
    assert (statuses()[0], len(sync.sent("/relink"))) == ("succeeded", 1)


def test_the_whole_problem_can_still_be_withdrawn(waiting, claude, ticket):
    waiting("medium")
    claude.script(proposal(reading="withdrawn"))
    reply(ticket, "Never mind, I have sold that laptop.")
    assert (statuses(), outcomes(ticket)) == (["cancelled"], ["withdrawn"])
