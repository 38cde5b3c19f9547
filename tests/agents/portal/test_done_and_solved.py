"""The two buttons beside the AI's advice, in the portal, in the API and by mail."""

import re
from urllib.parse import urlsplit

import pytest
from django.core import signing
from django.core.management import call_command
from pytest_django.asserts import assertContains

from agents.diagnosis import machine
from agents.diagnosis.notices import CHECK_FAILED
from agents.models import Phase
from policies.models import KillSwitch
from tests.agents.driving import (
    QUOTE,
    outcomes,
    proposal,
    reply,
    resolved_by,
    said_by_ai,
    session_of,
    work,
    write,
)
from tests.agents.fixing import steps_of, using, wait_for_the_second_try
from tests.agents.portal.browsing import button
from tests.factories import ArticleFactory, TicketFactory
from tickets import actions
from tickets.mail.links import solved_url

SOLVED = "That solved it"


def about(key, **changes):
    citations = [{"article_key": key, "quote": QUOTE}]
    return proposal(problem_type=key, citations=citations, summary=key, reply=f"See {key}.", **changes)


def buttons(portal, url):
    page = portal.get(url)
    return [label for label in ("Done", SOLVED) if button(page, label)]


def press(portal, url, label):
    action = button(portal.get(url), label)
    assert portal.post(url, action).status_code == 302
    return action


def lines(ticket):
    return list(ticket.messages.filter(author_role="customer").values_list("body", flat=True))[1:]


@pytest.fixture
def advised(claude, ticket, sync):
    """The check has failed, and the customer has the model's advice."""
    sync.add_check()
    claude.script(proposal())
    work()


@pytest.fixture
def two_faults(claude, ticket, article):
    """No check covers either fault. The first has had advice, and the second waits."""
    ArticleFactory(product=article.product, key="printing")
    claude.script(proposal(other_problems=["Nothing prints"]), about("printing"))
    work()


def test_done_runs_the_check_once_with_no_model(advised, claude, sync, portal, url, ticket):
    sync.state = "healthy"
    done = press(portal, url, "Done")
    again = portal.post(url, done | {"body": "Half a thought"})
    work()

    assertContains(again, "Half a thought", status_code=409)
    assert (resolved_by(ticket), outcomes(ticket), lines(ticket)) == ("ai", ["proven"], ["Done"])
    assert (len(claude.requests), len(sync.sent("/status"))) == (1, 2)
    assert session_of(ticket).evidence.customer_message is None
    call_command("audit")


def test_done_stands_beside_a_say_step_and_names_it(asked, claude, portal, url, ticket):
    assert buttons(portal, url) == []
    press(portal, url, "Yes")
    work()
    done = press(portal, url, "Done")
    work()
    assert buttons(portal, url) == []
    wait_for_the_second_try()

    assert portal.post(url, done).status_code == 409
    assert steps_of(ticket) == [("icon", "yes"), ("resume", "check_failed"), ("restart", "waiting")]
    assert said_by_ai(ticket)[-1].startswith(str(CHECK_FAILED()))
    assert (buttons(portal, url), len(claude.requests)) == (["Done", SOLVED], 1)


def test_done_with_no_check_asks_whether_it_helped(claude, portal, url, ticket):
    claude.script(proposal())
    work()
    press(portal, url, "Done")
    work()
    assert (said_by_ai(ticket)[-1], buttons(portal, url)) == ("Did that solve the problem?", [SOLVED])


def test_an_answer_to_a_question_has_nothing_to_do(claude, portal, url, ticket):
    claude.script(proposal(kind="question"))
    work()
    assert buttons(portal, url) == [SOLVED]
    press(portal, url, SOLVED)
    assert (resolved_by(ticket), outcomes(ticket)) == ("customer", ["confirmed"])


def test_only_done_outlasts_small_talk(advised, claude, sync, portal, url, ticket):
    claude.script(proposal(reading="later"))
    reply(ticket, "I will try tonight")
    assert buttons(portal, url) == ["Done"]
    sync.state = "healthy"
    press(portal, url, "Done")
    work()
    assert outcomes(ticket) == ["proven"]


def test_no_button_outlasts_a_reply_or_a_hand_off(advised, portal, url, ticket, staff):
    done = button(portal.get(url), "Done")
    write(ticket, "Hm")
    assert buttons(portal, url) == []
    actions.request_person(ticket=ticket, actor=ticket.requester)
    assert (buttons(portal, url), portal.post(url, done).status_code) == ([], 409)
    actions.hand_back(ticket=ticket, actor=staff)
    assert buttons(portal, url) == []


def test_the_api_offers_done_as_an_answer(advised, api, customer, sync, ticket):
    client, path = api(customer), f"/api/tickets/{ticket.pk}"
    pending = client.get(path).json()["pending"]
    assert (pending["type"], pending["question"]) == ("answers", said_by_ai(ticket)[-1])
    sync.state = "healthy"

    def answer(label):
        given = {"step": pending["step"], "answer": label}
        return client.post(f"{path}/answer", given, content_type="application/json").status_code

    assert [answer(label) for label in ("yes", *pending["answers"], "done")] == [400, 200, 409]
    work()
    assert outcomes(ticket) == ["proven"]


@pytest.mark.parametrize("way", ["portal", "api", "mail"])
def test_that_solved_it_is_checked_and_recorded(advised, claude, sync, portal, api, client, url, ticket, way):
    advice = ticket.messages.latest("id")
    sync.state = "healthy"
    for _ in range(2):
        if way == "portal":
            assert portal.post(url, {"action": f"solved:{advice.pk}"}).status_code == 302
        elif way == "api":
            assert api(ticket.requester).post(f"/api/tickets/{ticket.pk}/solved").json()["status"] == "open"
        else:
            assertContains(client.post(solved_url(ticket, advice), follow=True), "We have your word")
    work()

    assert (resolved_by(ticket), outcomes(ticket), len(claude.requests)) == ("ai", ["proven"], 1)
    assert lines(ticket) == [session_of(ticket).evidence.customer_message.body] == [f"{SOLVED}."]
    call_command("audit")


def test_a_failing_check_is_told_and_the_customer_can_still_end_it(advised, claude, portal, url, ticket):
    claude.script(proposal(reply="Restart the app."))
    solved = press(portal, url, SOLVED)
    work()
    portal.post(url, solved)
    wait_for_the_second_try()
    assert said_by_ai(ticket)[-1] == f"{CHECK_FAILED()}\n\nRestart the app."
    assert (resolved_by(ticket), lines(ticket)) == ("", [f"{SOLVED}."])

    portal.post(url, button(portal.post(url, {"action": "close"}), "Yes, close it"))
    assert (resolved_by(ticket), outcomes(ticket)) == ("customer", ["withdrawn"])


def test_the_api_ends_a_ticket_whose_check_fails(advised, api, ticket):
    assert api(ticket.requester).post(f"/api/tickets/{ticket.pk}/end").json()["resolved_by"] == "customer"
    assert outcomes(ticket) == ["withdrawn"]


def test_it_ends_only_the_active_problem_while_others_wait(two_faults, portal, client, url, ticket):
    link = solved_url(ticket, ticket.messages.latest("id"))
    solved = press(portal, url, SOLVED)
    work()
    assert (resolved_by(ticket), outcomes(ticket)) == ("", ["confirmed", None])

    assert [portal.post(url, solved).status_code, client.post(link).status_code] == [409, 409]
    press(portal, url, SOLVED)
    assert (resolved_by(ticket), outcomes(ticket)) == ("customer", ["confirmed", "confirmed"])


def test_closing_confirms_no_problem_that_was_never_worked_on(two_faults, ticket):
    actions.end_as_customer(ticket=ticket, actor=ticket.requester)
    assert outcomes(ticket) == ["confirmed", "withdrawn"]


def test_a_check_that_never_failed_ends_it_as_nothing_wrong(claude, sync, api, ticket):
    sync.add_check()
    sync.state = "healthy"
    claude.script(proposal())
    work()
    api(ticket.requester).post(f"/api/tickets/{ticket.pk}/solved")
    work()
    assert (resolved_by(ticket), outcomes(ticket)) == ("customer", ["nothing_wrong"])


def test_a_press_cancels_a_request_for_consent(claude, sync, ticket):
    sync.add_check()
    sync.add_relink("medium")
    claude.script(using())
    work()
    sync.state = "healthy"
    actions.mark_solved(ticket=ticket, actor=ticket.requester)
    work()
    assert (outcomes(ticket), sync.sent("/relink")) == (["recovered"], [])


def test_a_press_behind_an_unread_reply_stands_whatever_the_model_reads(advised, claude, sync, ticket):
    write(ticket, "Nothing yet")
    sync.state = "healthy"
    actions.mark_solved(ticket=ticket, actor=ticket.requester)
    claude.script(proposal(reading="not_helped", reply="Restart the app."))
    work()
    assert (outcomes(ticket), session_of(ticket).diagnoses.count()) == (["proven"], 2)
    assert session_of(ticket).evidence.customer_message.body == f"{SOLVED}."


def test_a_press_while_the_model_is_thinking_stands(advised, claude, sync, portal, url, ticket, monkeypatch):
    diagnose = machine.PHASES[Phase.DIAGNOSE]

    def diagnose_during_a_press(context):
        result = diagnose(context)
        sync.state = "healthy"
        actions.mark_solved(ticket=ticket, actor=ticket.requester)
        return result

    press(portal, url, "Done")
    work()
    monkeypatch.setitem(machine.PHASES, Phase.DIAGNOSE, diagnose_during_a_press)
    claude.script(proposal(reply="Restart the app."))
    wait_for_the_second_try()
    assert outcomes(ticket) == ["proven"]
    assert not any("Restart" in text for text in said_by_ai(ticket))


def test_it_resolves_at_once_while_the_ai_is_stopped(advised, portal, url, ticket):
    KillSwitch.objects.create(on=True)
    press(portal, url, SOLVED)
    assert (resolved_by(ticket), outcomes(ticket)) == ("customer", ["withdrawn"])


def test_a_mailed_link_neither_confirms_who_wrote_nor_runs_a_check(claude, article, sync, client, staff):
    sync.add_check()
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(proposal())
    work()
    client.post(solved_url(ticket))
    assert (resolved_by(ticket), ticket.identity_confirmed, sync.sent("/status")) == ("customer", False, [])


def test_a_link_that_names_only_its_ticket_still_works(client, ticket):
    token = signing.dumps(ticket.pk, salt="portal:solved-by-mail")
    client.post(re.sub(r"[^/]+/$", f"{token}/", urlsplit(solved_url(ticket)).path))
    assert resolved_by(ticket) == "customer"
