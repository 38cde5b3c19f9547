import pytest
from django.core.management import call_command
from pytest_django.asserts import assertContains, assertNotContains

from agents import tasks
from agents.chats import actions as chats
from agents.duplicates import offers
from agents.models import CallStatus
from agents.runner.kill_switch import set_kill_switch
from support.models import Product
from tests.agents.driving import proposal, said_by_ai, session_of, work
from tests.factories import TicketFactory
from tickets import actions
from tickets.models import Channel, HandoffReason, IssueOffer, OutgoingMail

TITLE = "Files stopped syncing <b>today"


@pytest.fixture
def issue(product, staff):
    issue = TicketFactory(product=product, subject="Nightjar", body="Nightjar")
    actions.take(ticket=issue, actor=staff)
    actions.publish(ticket=issue, actor=staff, title=TITLE)
    return issue


@pytest.fixture
def offered(issue, ticket):
    tasks.offer_known_issues()
    return ticket


@pytest.fixture
def pending(api):
    return lambda ticket: api(ticket.requester).get(f"/api/tickets/{ticket.pk}").json()["pending"]


@pytest.fixture
def answer(api, issue):
    def post(ticket, accept, user=None, **changes):
        body = {"issue": issue.pk, "accept": accept} | changes
        return api(user or ticket.requester).post(f"/api/tickets/{ticket.pk}/link", body)

    return post


def test_accepting_in_the_portal_stops_the_ai_and_the_issue_settles_the_ticket(
    offered, issue, signed_in, customer, staff
):
    portal, url = signed_in(customer), f"/tickets/{offered.pk}/"
    page = portal.get(url)
    assertContains(page, "Files stopped syncing &lt;b&gt;today")
    assertNotContains(page, "Nightjar")

    page = portal.post(url, {"action": f"link:{issue.pk}"}, follow=True)
    work()

    assertContains(page, "This is a known issue.")
    assertNotContains(page, "Is this your problem?")
    assert (session_of(offered).status, said_by_ai(offered)) == ("cancelled", [])
    assert offered not in signed_in(staff).get("/desk/").context["page"].tickets
    actions.resolve(ticket=issue, actor=staff)
    actions.tell_followers()
    assertContains(portal.get(url), "This ticket is resolved.")
    call_command("audit")


def test_only_someone_who_wrote_by_mail_is_told_of_the_offer_and_only_once(issue, offered, product):
    mailed = TicketFactory(product=product, channel=Channel.MAIL)
    looping = TicketFactory(product=product, channel=Channel.MAIL, for_staff=HandoffReason.MAIL_LOOP)
    tasks.offer_known_issues()
    actions.offer_issue(ticket=mailed, issue_id=issue.pk)

    [mail] = OutgoingMail.objects.filter(
        message__ticket__in=[offered, mailed, looping], message__body__contains="Files"
    )
    assert (mail.recipient, "Nightjar" in mail.message.body) == (mailed.requester, False)
    work()
    assert said_by_ai(mailed)
    call_command("audit")


def test_declining_leaves_the_ai_at_work_and_is_not_asked_again(offered, answer, pending):
    assert answer(offered, False).json()["pending"] is None
    tasks.sweep()
    work()

    assert "known_issue" not in pending(offered)
    assert said_by_ai(offered)
    assert answer(offered, True).status_code == 409


def test_the_offer_stands_beside_a_steps_answers(offered, issue, sync, claude, pending, signed_in, customer):
    sync.add_runbook([{"id": "icon", "ask": "Is it grey?", "answers": {"yes": "end", "no": "end"}}])
    claude.otherwise = proposal()
    work()

    choice = pending(offered)

    assert (choice["type"], choice["answers"]) == ("answers", ["yes", "no"])
    assert choice["known_issue"] == {"id": issue.pk, "title": TITLE}
    page = signed_in(customer).get(f"/tickets/{offered.pk}/")
    assertContains(page, 'value="answer:icon:yes"')
    assertContains(page, f'value="link:{issue.pk}"')


@pytest.mark.parametrize(("risk", "kind"), [("medium", "consent"), ("high", "link")])
def test_accepting_cancels_a_call_that_waits(offered, sync, claude, pending, answer, risk, kind):
    sync.add_relink(risk)
    sync.add_runbook([{"id": "relink", "tool": "relink", "arguments": {"device": "primary"}}])
    claude.otherwise = proposal()
    work()
    assert pending(offered)["type"] == kind

    shown = answer(offered, True).json()

    offered.refresh_from_db()
    assert (shown["status"], shown["pending"], offered.awaits_approval) == ("waiting", None, False)
    assert session_of(offered).tool_calls.get(tool_key="relink").status == CallStatus.CANCELLED
    call_command("audit")


@pytest.mark.parametrize("stop", ["killed", "off"])
def test_it_is_offered_with_the_ai_stopped(issue, product, pending, answer, stop):
    if stop == "killed":
        set_kill_switch(on=True, reason="", by="ops")
    else:
        Product.objects.update(mode=Product.Mode.OFF)
    ticket = TicketFactory(product=product)
    tasks.sweep()

    assert pending(ticket) == {"type": "link", "known_issue": {"id": issue.pk, "title": TITLE}}
    assert answer(ticket, True).json()["status"] == "waiting"


def test_another_problem_or_the_issues_private_words_get_no_offer(issue, product):
    TicketFactory(product=product, subject="Charged twice", body="Please refund one payment.")
    TicketFactory(product=product, subject="Nightjar", body="Nightjar")
    TicketFactory()

    tasks.offer_known_issues()

    assert not IssueOffer.objects.exists()


def test_an_issue_declined_in_the_chat_is_not_offered_again(issue, product, customer, pending):
    chat = chats.start(actor=customer, product=product, question="My files stopped syncing today")
    asked = []
    while work() or chat.refresh_from_db() or chat.waiting_for != "confirm":
        asked.append(chat.waiting_for)
        text = "Files stopped syncing" if chat.waiting_for == "answer" else ""
        chats.resume(chat=chat, actor=customer, prompt_id=chat.prompt_id, text=text, accept=False)
    chats.confirm(chat=chat, actor=customer, channel=Channel.PORTAL)
    direct = TicketFactory(product=product, subject=chat.draft["subject"], body=chat.draft["body"])

    tasks.offer_known_issues()

    assert "link" in asked
    assert pending(chat.ticket) is None
    assert pending(direct)["type"] == "link"


@pytest.mark.parametrize("end", [actions.resolve, actions.unpublish])
def test_an_offer_ends_with_its_issue(offered, issue, staff, pending, answer, end):
    end(ticket=issue, actor=staff)

    assert pending(offered) is None
    assert answer(offered, True).status_code == 409
    assert session_of(offered).status == "analyzing"


def test_only_its_customer_answers_and_only_for_the_issue_offered(offered, answer, outsider, staff):
    assert [answer(offered, True, user).status_code for user in (outsider, staff)] == [404, 403]
    for accept in (True, False):
        assert {answer(offered, accept, issue=pk).status_code for pk in (offered.pk, 10**30)} == {409}
    assert answer(offered, "perhaps").status_code == 400
    assert [answer(offered, True).status_code for _ in range(2)] == [200, 409]


def test_a_burst_of_tickets_is_matched_once_however_many_tasks_it_wakes(issue, product, monkeypatch):
    burst, matched = TicketFactory.create_batch(2, product=product), []

    def match_slowly(ticket):
        matched.append(ticket)
        if len(matched) == 1:
            burst.append(TicketFactory(product=product))
            tasks.offer_known_issues()

    monkeypatch.setattr(offers, "_likeliest_issue", match_slowly)

    tasks.offer_known_issues()

    assert matched == burst
