import pytest

from agents.diagnosis import pending
from agents.diagnosis.approvals import approve, reject
from policies.models import Tool
from support.errors import Conflict, Refused
from tests.agents.driving import handed_off, proposal, reply, said_by_ai, session_of, work, write
from tests.agents.fixing import RELINK_STEP, STEPS, last_call, press, steps_of, using, wait_for_the_second_try
from tests.factories import TicketFactory
from tests.scripted_api import sections
from tests.tool_service import Response
from tickets import actions


@pytest.fixture
def walking(claude, ticket, sync):
    sync.add_runbook()
    claude.script(proposal(lead_in="Let's find out."))
    work()
    return ticket


def test_steps_come_unchanged_and_in_order_and_exhaustion_lists_them(claude, walking):
    claude.script(
        proposal(reading="answer", step_answer="YES"), *[using(reading="not_helped", reply="Mine.")] * 2
    )
    for text in ["It is.", "No luck.", "No luck."]:
        reply(walking, text)

    assert said_by_ai(walking) == [
        "Let's find out.\n\nIs the icon grey?",
        "Choose *Resume*.",
        "Restart the app.",
    ]
    assert handed_off(walking) == "runbook_exhausted"
    listed = session_of(walking).escalation.summary["steps"]
    assert [(step["id"], step["outcome"], step["answer"]) for step in listed] == [
        ("icon", "answered", "yes"),
        ("resume", "not_helped", ""),
        ("restart", "not_helped", ""),
    ]


@pytest.mark.parametrize(
    ("read", "said"),
    [
        ({"reading": "question", "reply": "Bottom right.", "step_answer": "yes"}, "Bottom right."),
        ({"reading": "question", "reply": ""}, "By the clock."),
        ({"reading": "unclear", "step_answer": "yes"}, "Is the icon grey?"),
        ({"reading": "answer", "step_answer": "restart"}, "Is the icon grey?"),
        ({"reading": "done"}, "Is the icon grey?"),
        ({"reading": "answer", "step_answer": "yes", "confidence": 0.5}, "What colour is the tray icon?"),
    ],
)
def test_anything_but_an_answer_keeps_the_position(claude, walking, read, said):
    claude.script(proposal(**read))
    reply(walking, "Hm?")
    assert (steps_of(walking), said_by_ai(walking)[-1]) == ([("icon", "waiting")], said)
    assert sections(claude.requests[1])["runbook_step"]["answers"] == ["yes", "no"]
    press(walking, "icon", "no")
    assert steps_of(walking) == [("icon", "no"), ("restart", "waiting")]


def test_a_button_needs_no_diagnosis_and_an_earlier_one_is_refused(claude, walking):
    with pytest.raises(Refused, match="yes, no"):
        press(walking, "icon", "maybe")
    press(walking, "icon", "yes")
    with pytest.raises(Conflict):
        press(walking, "icon", "no")
    assert (steps_of(walking), len(claude.requests)) == ([("icon", "yes"), ("resume", "waiting")], 1)


def test_a_button_does_not_skip_a_message_that_is_still_unread(walking):
    write(walking, "Get me a person.")
    with pytest.raises(Conflict):
        press(walking, "icon", "yes")


def test_a_walk_keeps_its_version_when_the_runbook_is_edited_or_disabled(claude, walking, sync):
    sync.add_runbook([{"id": "new", "say": "The new way."}])
    claude.otherwise = proposal()
    second = TicketFactory(product=walking.product)
    work()
    sync.add_runbook([{"id": "new", "say": "The new way."}], enabled=False)
    third = TicketFactory(product=walking.product)
    press(walking, "icon", "yes")
    claude.otherwise = proposal(reading="not_helped")
    reply(walking, "No.")

    assert said_by_ai(walking)[1:] == ["Choose *Resume*.", "Restart the app."]
    assert (said_by_ai(second), said_by_ai(third)) == (["The new way."], ["Choose Resume in the tray menu."])


def test_done_with_no_check_asks_whether_it_helped(claude, walking):
    press(walking, "icon", "yes")
    claude.script(proposal(reading="done", question="Better?"), proposal(reading="fixed"))
    reply(walking, "Done.")
    assert (said_by_ai(walking)[-1], steps_of(walking)[-1]) == ("Better?", ("resume", "waiting"))
    reply(walking, "Yes!")
    assert (handed_off(walking), steps_of(walking)[-1]) == ("unverified_fix", ("resume", "said_fixed"))


def test_a_whole_walk_ends_in_proof(claude, ticket, sync, admin):
    sync.add_check()
    sync.add_relink("high")
    sync.add_runbook([*STEPS, RELINK_STEP])
    claude.script(proposal(), proposal(reading="done"))
    work()
    press(ticket, "icon", "no")
    reply(ticket, "Restarted.")
    wait_for_the_second_try()
    approve(call=last_call(), actor=admin)
    work()

    assert steps_of(ticket) == [("icon", "no"), ("restart", "check_failed"), ("relink", "fixed")]
    assert (session_of(ticket).status, session_of(ticket).walks.get().outcome) == ("resolved", "solved")


@pytest.fixture
def at_the_tool(claude, ticket, sync):
    def reach(risk, meanwhile=lambda: None):
        sync.add_relink(risk)
        sync.add_runbook([RELINK_STEP, {"id": "last", "say": "Reinstall."}])
        meanwhile()
        claude.script(proposal())
        work()

    return reach


def test_a_declined_step_is_recorded_and_the_next_follows(at_the_tool, ticket):
    at_the_tool("medium")
    reject(call=last_call(), actor=ticket.requester)
    work()
    assert steps_of(ticket) == [("relink", "declined"), ("last", "waiting")]


@pytest.mark.parametrize("trouble", ["refused", "failed"])
def test_a_step_that_fails_or_is_refused_hands_off(at_the_tool, ticket, service, trouble):
    service.routes["/relink"] = Response(409, "No")
    at_the_tool("low", lambda: Tool.objects.filter(key="relink").update(enabled=trouble == "failed"))
    assert (handed_off(ticket), last_call().status, steps_of(ticket)) == (
        "tool_failed",
        trouble,
        [("relink", "failed")],
    )
    [listed] = session_of(ticket).escalation.summary["tool_calls"]
    assert ("409 Conflict" in str(listed)) == (trouble == "failed")


def test_a_tool_made_riskier_is_put_to_staff(at_the_tool, ticket, sync):
    at_the_tool("medium")
    approve(call=last_call(), actor=ticket.requester)
    Tool.objects.filter(key="relink").update(risk="high")
    work()
    assert [call.status for call in session_of(ticket).tool_calls.all()] == ["cancelled", "awaiting_approval"]
    assert (steps_of(ticket), sync.sent("/relink")) == ([("relink", "waiting")], [])


def test_a_reply_does_not_skip_a_step_that_waits_for_consent(claude, at_the_tool, ticket):
    at_the_tool("medium")
    claude.script(proposal(reading="not_helped"))
    reply(ticket, "Still broken.")
    assert (steps_of(ticket), last_call().status) == ([("relink", "waiting")], "awaiting_consent")


def test_a_tool_step_waits_for_the_customer_to_sign_in(claude, article, sync, staff):
    sync.add_check()
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(proposal())
    work()
    assert (sync.service.requests, session_of(ticket).status) == ([], "troubleshooting")
    assert ticket.messages.filter(body__contains="/confirm/").count() == 1

    pending.confirm_identity(ticket=ticket, actor=ticket.requester)
    work()
    assert session_of(ticket).status == "resolved"


def test_a_step_with_a_built_in_tool_sends_the_link_that_it_waits_for(claude, article, sync, staff):
    sync.add_runbook([{"id": "look", "tool": "ticket_status"}])
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(proposal())
    work()
    _, notice = ticket.messages.all()
    assert f"/tickets/{ticket.pk}/confirm/</a></p>" in notice.as_html()


def test_a_lead_in_may_not_bring_a_link(claude, ticket, sync):
    sync.add_runbook()
    claude.otherwise = proposal(lead_in="First visit https://phish.example")
    work()
    assert handed_off(ticket) == "ungrounded"


def test_the_customer_hears_of_a_change_even_if_a_hand_off_follows(claude, ticket, sync):
    sync.add_check()
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    sync.relink_fixes_it = False
    claude.script(proposal())
    work()
    wait_for_the_second_try()
    assert handed_off(ticket) == "runbook_exhausted"
    assert said_by_ai(ticket) == [
        "I have done this for you:\n\n> Signs one device out and in again.\n\n"
        "Our check of your account still shows the problem, so it is not fixed yet."
    ]
