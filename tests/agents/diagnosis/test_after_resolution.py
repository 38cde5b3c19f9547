"""A reply to a resolved ticket is read before it may reopen the ticket."""

import pytest
from django.utils import timezone

from agents import audit
from agents.diagnosis.phases import diagnose
from agents.insights.endings import Facts, with_facts
from agents.insights.scope import Scope
from agents.models import Problem, Session
from agents.runner.kill_switch import set_kill_switch
from knowledge.models import Article
from policies.models import Budget
from tests import scripted_api
from tests.agents.diagnosis.talking import talk
from tests.agents.driving import QUOTE, proposal, reply, said_by_ai, session_of, work, write
from tests.factories import ArticleFactory, TicketFactory
from tests.pages import Page, upload
from tests.scripted_api import sections
from tickets import actions
from tickets.actions.ratings import rate
from tickets.mail import digests
from tickets.models import OutgoingMail, Priority, Ticket
from tickets.notices import CLOSED_MEANWHILE

THANKS = talk("thanks")
NEW_PROBLEM = proposal(
    problem_number=0,
    kind="question",
    problem_type="export",
    summary="Wants to export.",
    citations=[{"article_key": "export", "quote": QUOTE}],
    reply="Choose Export.",
)
HOW_TO_EXPORT = "One more thing: how do I export my files?"


@pytest.fixture
def resolved(proven, ticket, product):
    """The AI has proved its fix."""
    ArticleFactory(product=product, key="export", problem_type="export", title="Export your files")
    assert state(ticket) == ("resolved", "ai", "")
    yield ticket
    assert audit.violations() == []
    assert not Ticket.objects.filter(has_unread_reply=True)


def state(ticket):
    ticket.refresh_from_db()
    return ticket.status, ticket.handler, ticket.handoff_reason


def outcome(ticket):
    return Facts(
        **with_facts(Ticket.objects.filter(pk=ticket.pk)).values(*Facts.__annotations__).get()
    ).outcome


def is_with_staff(ticket):
    return state(ticket) == ("open", "human", "reopened") and ticket.may_be_thanks


@pytest.mark.parametrize("reading", [THANKS, proposal(reading="fixed", problem_number=1)])
def test_thanks_leaves_a_proven_ticket_as_it_was(resolved, claude, service, staff, api, signed_in, reading):
    customer, url = resolved.requester, f"/api/tickets/{resolved.pk}/session"
    rate(ticket=resolved, actor=customer, score="good")
    portal = Page.open(signed_in(customer), f"/tickets/{resolved.pk}/")

    def untouched():
        rows = [Problem.objects.count(), OutgoingMail.objects.count(), len(service.requests)]
        return [*rows, outcome(resolved), api(staff).get(url).json()]

    before = untouched()
    claude.script(reading)
    portal.press("Send", body="Thanks!")
    work()
    digests.send_due()

    assert untouched() == before
    assert (state(resolved), resolved.resolved_by) == (("resolved", "ai", ""), "ai")
    assert Ticket.objects.get().current_rating.score == "good"
    assert portal.reload().soup.select(".proof")
    assert "Earlier AI session" not in signed_in(staff).get(resolved.get_absolute_url()).text
    [diagnosis] = api(staff).get(f"{url}?agent=reader").json()["diagnoses"]
    assert diagnosis["decision"] == "thanks"


def test_thanks_and_then_a_new_problem_by_each_channel(claude, pat, product):
    ArticleFactory(product=product, key="export", problem_type="export", title="Export your files")
    answered = proposal(kind="question")
    claude.script(answered, answered | {"reading": "fixed"}, THANKS, NEW_PROBLEM, NEW_PROBLEM)
    pat.opens("How do I resume syncing?")
    pat.writes("That worked")

    assert pat.writes("Thanks again!") == []
    assert (pat.ticket.status, pat.ticket.resolved_by) == ("resolved", "customer")

    [mail] = pat.writes(HOW_TO_EXPORT)
    assert "Choose Export." in mail
    assert (state(pat.ticket), pat.ticket.reopened_from) == (("waiting", "ai", ""), "")
    assert [each.problem_type for each in session_of(pat.ticket).problems.all()] == ["export"]
    conversation = sections(claude.requests[-1])["untrusted_ticket_data"]["conversation"]
    assert [each["text"] for each in conversation if each["new"]] == [HOW_TO_EXPORT]


def test_the_model_is_shown_how_the_problems_ended_and_no_tools(resolved, claude):
    claude.script(THANKS)
    reply(resolved, "Thanks!")
    shown = sections(claude.requests[-1])
    assert [each["state"] for each in shown["untrusted_problems"]] == ["proven", "current"]
    assert shown["tools"] == []


def test_the_customer_and_api_clients_can_see_that_the_reply_is_being_read(resolved, claude, api, signed_in):
    client, url = api(resolved.requester), f"/api/tickets/{resolved.pk}"
    write(resolved, "Thanks!")
    assert client.get(url).json()["has_unread_reply"]
    assert "We have your message" in signed_in(resolved.requester).get(f"/tickets/{resolved.pk}/").text

    claude.script(THANKS)
    work()
    assert not client.get(url).json()["has_unread_reply"]


def test_thanks_for_the_old_problem_does_not_end_the_new_one(resolved, claude):
    claude.script(*[NEW_PROBLEM | {"reading": "fixed"}] * 2)
    reply(resolved, "That worked. Now I need to export my files.")
    assert (state(resolved), said_by_ai(resolved)[-1]) == (("waiting", "ai", ""), "Choose Export.")


def test_a_question_about_the_fix_is_answered(resolved, claude):
    claude.script(*[proposal(reading="question", kind="question", reply="It was paused from the tray.")] * 2)
    reply(resolved, "Why did that happen?")
    assert (state(resolved), resolved.reopened_from) == (("waiting", "ai", ""), "")
    assert "It was paused from the tray." in said_by_ai(resolved)[-1]


@pytest.mark.parametrize(
    "reading",
    [
        proposal(reading="not_helped", problem_number=1),
        proposal(problem_number=0),
        talk(reading="not_helped"),
        talk("thanks", reading="not_helped"),
        NEW_PROBLEM | {"updates": [{"problem_number": 1, "reading": "not_helped"}]},
    ],
)
def test_the_same_fault_goes_to_a_person_and_did_not_hold(resolved, claude, reading):
    said = said_by_ai(resolved)
    claude.script(reading)
    reply(resolved, "It has stopped syncing again.")
    assert is_with_staff(resolved)
    assert (outcome(resolved), said_by_ai(resolved)) == ("reopened", said)


@pytest.mark.parametrize(
    ("flag", "reason", "priority"),
    [("wants_person", "human_requested", Priority.NORMAL), ("is_upset", "upset", Priority.HIGH)],
)
def test_someone_who_needs_a_person_gets_one(resolved, claude, flag, reason, priority):
    claude.script(talk("thanks", **{flag: True}))
    reply(resolved, "Thanks for nothing. Get me a person.")
    assert (state(resolved), resolved.priority) == (("open", "human", reason), priority)
    assert "will reply here" in resolved.messages.last().body


def test_on_a_ticket_that_a_person_had_the_ai_only_reads(claude, ticket, product, sync, service, staff):
    ArticleFactory(product=product, key="export", problem_type="export", title="Export your files")
    product.context = [sync.add_check().key]
    product.save()
    actions.resolve(ticket=ticket, actor=staff)
    claude.script(THANKS, NEW_PROBLEM)

    reply(ticket, "Thanks!")
    assert (ticket.refresh_from_db(), ticket.status, ticket.resolved_by) == (None, "resolved", "staff")
    reply(ticket, HOW_TO_EXPORT)

    assert (is_with_staff(ticket), ticket.reopened_from) == (True, "")
    assert (OutgoingMail.objects.count(), service.requests) == (0, [])
    actions.dismiss_thanks(ticket=ticket, actor=staff)
    assert (ticket.resolved_by, ticket.reopened_from) == ("staff", "")


@pytest.mark.parametrize(
    "message",
    [{"body": "Thanks! And my invoice?"}, {"body": "Thanks. " * 40}, {"body": "Thanks", "files": "a log"}],
)
def test_code_distrusts_thanks_with_a_question_length_or_a_file(resolved, claude, api, staff, message):
    claude.script(THANKS)
    given = message | {"files": upload()} if "files" in message else message
    api(resolved.requester).post(f"/api/tickets/{resolved.pk}/messages", given, format="multipart")
    work()
    assert is_with_staff(resolved)

    actions.dismiss_thanks(ticket=resolved, actor=staff)
    assert outcome(resolved) == "verified"


STOPS = {
    "kill switch": lambda product: set_kill_switch(on=True, reason="", by="ops"),
    "draft mode": lambda product: type(product).objects.update(mode="draft"),
    "off": lambda product: type(product).objects.update(mode="off"),
    "no knowledge": lambda product: Article.objects.update(status="draft"),
}


@pytest.mark.parametrize("stop", [*STOPS.values(), lambda product: Budget(daily_sessions=1).save()])
def test_when_the_ai_cannot_run_a_reply_reopens_it_at_once(resolved, product, stop):
    stop(product)
    write(resolved, "Thanks!")
    assert (is_with_staff(resolved), resolved.sessions.count()) == (True, 1)


@pytest.mark.parametrize("stop", [*STOPS.values(), lambda product: Session.objects.update(crashes=3)])
def test_a_reply_that_the_ai_could_not_read_goes_to_staff(resolved, product, stop):
    mails = OutgoingMail.objects.count()
    write(resolved, "Thanks!")
    stop(product)
    work()
    assert (is_with_staff(resolved), OutgoingMail.objects.count()) == (True, mails)
    assert "could not read the reply" in resolved.events.last().detail


def test_with_the_model_down_staff_get_the_reply_and_are_told(resolved, claude, staff):
    claude.script(scripted_api.error(401, "authentication_error"))
    reply(resolved, HOW_TO_EXPORT)
    digests.send_due()
    assert is_with_staff(resolved)
    assert OutgoingMail.objects.filter(recipient=staff).count() == 1


def test_a_message_that_comes_while_the_model_reads_is_read_too(resolved, claude, monkeypatch):
    read, waiting = diagnose.run, [HOW_TO_EXPORT]

    def read_and_be_interrupted(context):
        result = read(context)
        if waiting:
            write(Ticket.objects.get(), waiting.pop())
        return result

    claude.script(THANKS, NEW_PROBLEM, NEW_PROBLEM)
    with monkeypatch.context() as patch:
        patch.setattr(diagnose, "run", read_and_be_interrupted)
        reply(resolved, "Thanks!")
    assert said_by_ai(resolved)[-1] == "Choose Export."


def test_a_reply_by_staff_or_a_request_for_a_person_ends_the_reading(resolved, staff):
    write(resolved, HOW_TO_EXPORT)
    actions.reply(ticket=resolved, actor=staff, body="Choose Export.")
    assert (state(resolved)[:2], session_of(resolved).is_active) == (("waiting", "human"), False)

    actions.resolve(ticket=resolved, actor=staff)
    write(resolved, "That is not it")
    actions.request_person(ticket=resolved, actor=resolved.requester)
    assert (state(resolved)[2], session_of(resolved).is_active) == ("human_requested", False)


def test_staff_who_take_it_meanwhile_get_the_new_problem(resolved, claude, staff):
    write(resolved, HOW_TO_EXPORT)
    actions.take(ticket=resolved, actor=staff)
    claude.script(NEW_PROBLEM)
    work()
    assert (is_with_staff(resolved), resolved.assignee) == (True, staff)


@pytest.mark.parametrize(
    ("reading", "last"), [(THANKS, "Some words"), (NEW_PROBLEM, str(CLOSED_MEANWHILE()))]
)
def test_if_staff_close_it_meanwhile_a_customer_who_needs_more_is_told(
    resolved, claude, staff, reading, last
):
    write(resolved, "Some words")
    actions.close(ticket=resolved, actor=staff)
    claude.script(reading)
    work()
    assert (state(resolved)[0], resolved.messages.last().body) == ("closed", last)


def test_thanks_to_a_closed_ticket_gets_no_answer(claude, pat, staff):
    claude.script(proposal(), THANKS)
    pat.opens("My files stopped syncing.")
    first, today = pat.ticket, timezone.localdate()
    actions.close(ticket=first, actor=staff)

    assert pat.writes("Thanks!") == []

    session = session_of(pat.ticket)
    assert (pat.ticket.follows, pat.ticket.status) == (first, "closed")
    assert (session.diagnoses.get().decision, session.problems.count()) == ("thanks", 0)
    assert list(Scope(staff, today, today).opened()) == [first]


def test_a_question_to_a_closed_ticket_is_not_closed_as_thanks(claude, ticket, staff):
    actions.close(ticket=ticket, actor=staff)
    claude.script(THANKS)
    reply(ticket, "Thanks! And my invoice?")
    assert not ticket.follow_ups.get().is_finished


def test_a_reply_to_a_resolved_known_issue_is_kept(product, staff):
    ticket = TicketFactory(product=product)
    actions.take(ticket=ticket, actor=staff)
    actions.publish(ticket=ticket, actor=staff, title="The website is down")
    actions.resolve(ticket=ticket, actor=staff)
    write(ticket, "It is down again.")
    assert ticket.messages.filter(body="It is down again.").exists()
