"""When a change may go out, and what the customer is told of it."""

import pytest

from agents import audit
from agents.diagnosis import pending
from agents.diagnosis.approvals import approve
from agents.models import Check, Session, ToolCall
from agents.runner import run_turn
from agents.tools import executor
from tests.agents.driving import (
    handed_off,
    let_pass,
    outcomes,
    proposal,
    reply,
    said_by_ai,
    session_of,
    work,
    write,
)
from tests.agents.fixing import RELINK_STEP, last_call, steps_of, using, wait_for_the_second_try
from tests.factories import TicketFactory
from tests.scripted_api import sections
from tests.tool_service import Response
from tickets import actions


@pytest.fixture(autouse=True)
def audited(db):
    yield
    assert audit.violations() == []


@pytest.fixture(params=["model", "runbook"])
def fix(request, claude, sync):
    """fix(risk) sets up a change that the model proposes, or that a runbook's step makes."""

    def add(risk="low", **changes):
        sync.add_relink(risk, **changes)
        if request.param == "runbook":
            sync.add_runbook([RELINK_STEP])
        claude.script(using())
        claude.otherwise = proposal(reply="")

    return add


def told_done(ticket):
    return "I have done this" in "".join(said_by_ai(ticket))


def paths(service):
    return [request.path for request in service.requests]


def decide(ticket, admin):
    call = last_call()
    approve(call=call, actor=admin if call.risk == "high" else ticket.requester)


# A check that already passes


@pytest.mark.parametrize("risk", ["low", "medium", "high"])
def test_no_fix_runs_or_is_asked_for_when_its_check_already_passes(fix, claude, ticket, sync, service, risk):
    sync.add_check()
    sync.state = "healthy"
    fix(risk)
    work()

    assert (paths(service), ToolCall.objects.count()) == (["/status"], 1)
    assert "shows nothing wrong" in said_by_ai(ticket)[0]

    claude.script(using(reading="not_helped"))
    reply(ticket, "It is still broken.")
    assert paths(service) == ["/status", "/status"]
    assert (handed_off(ticket), last_call().ruling) == ("nothing_to_fix", "check_passes")


@pytest.mark.parametrize("risk", ["medium", "high"])
def test_a_check_that_began_to_pass_during_the_wait_stops_the_fix(fix, ticket, sync, service, admin, risk):
    sync.add_check()
    fix(risk)
    work()
    sync.state = "healthy"
    decide(ticket, admin)
    work()

    assert (paths(service), told_done(ticket)) == (["/status", "/status"], False)
    ticket.refresh_from_db()
    assert (outcomes(ticket), ticket.resolved_by, ticket.awaits_approval) == (["recovered"], "ai", False)
    assert last_call().status == "cancelled"


@pytest.mark.parametrize("risk", ["medium", "high"])
def test_a_check_that_still_fails_after_the_wait_lets_it_run(fix, ticket, sync, service, admin, risk):
    sync.add_check()
    fix(risk)
    work()
    decide(ticket, admin)
    work()

    assert paths(service) == ["/status", "/status", "/relink", "/status"]
    assert (session_of(ticket).status, told_done(ticket)) == ("resolved", True)


@pytest.mark.parametrize(
    ("at_first", "later", "sent", "outcome"),
    [("paused", "healthy", 0, "recovered"), ("healthy", "paused", 1, "proven")],
)
def test_a_later_step_goes_by_the_check_as_it_is_then(claude, ticket, sync, at_first, later, sent, outcome):
    sync.add_check()
    sync.add_relink()
    sync.add_runbook([{"id": "sure", "ask": "Shall we?", "answers": ["yes", "no"]}, RELINK_STEP])
    sync.state = at_first
    claude.script(proposal())
    work()
    if at_first == "healthy":
        claude.script(proposal(reading="not_helped"))
        reply(ticket, "It is still broken.")
    sync.state = later
    pending.answer_step(ticket=ticket, actor=ticket.requester, step_id="sure", label="yes", channel="portal")
    work()

    assert (len(sync.sent("/relink")), outcomes(ticket)) == (sent, [outcome])


def test_a_pass_before_a_badly_proposed_change_is_not_later_taken_for_proof(claude, ticket, sync):
    sync.add_check()
    sync.add_relink()
    claude.script(proposal(), using(arguments={}, reading="not_helped"), proposal(reply="Restart."))
    work()
    sync.state = "healthy"
    reply(ticket, "No luck.")

    assert handed_off(ticket) == "nothing_to_fix"


def test_advice_and_look_ups_need_no_failing_check(claude, ticket, sync):
    sync.add_check()
    sync.state = "healthy"
    claude.script(proposal(), using("known_issues", {}, reading="not_helped"), proposal(reply="Restart."))
    work()
    reply(ticket, "No luck.")

    assert (last_call().status, said_by_ai(ticket)[-1]) == ("succeeded", "Restart.")


def test_an_approval_outlasts_a_worker_that_dies_during_the_check(fix, ticket, sync, admin, monkeypatch):
    sync.add_check()
    fix("high")
    work()
    decide(ticket, admin)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(executor, "run", lambda call, seconds: exit())
        run_turn(Session.objects.get().pk)
    let_pass(600)
    work()

    assert (len(sync.sent("/relink")), session_of(ticket).status) == (1, "resolved")


# Checks that err


@pytest.mark.parametrize("answer", [Response(503), {"id": 1}], ids=["503", "missing field"])
@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_check_that_keeps_erring_hands_off(claude, ticket, sync, service, answer, from_the_start):
    sync.add_check()
    sync.add_runbook([{"id": f"s{n}", "say": f"Try {n}."} for n in range(9)])
    claude.otherwise = proposal(reading="done")
    if not from_the_start:
        work()
    service.routes["/status"] = answer
    work()
    for _ in range(1 if from_the_start else 2):
        reply(ticket, "Done.")
        wait_for_the_second_try()

    assert handed_off(ticket) == "tool_failed"
    assert Check.objects.filter(call__verdict="inconclusive").count() == 3
    assert "status was inconclusive 3 times" in session_of(ticket).escalation.detail


@pytest.mark.parametrize("answer", [Response(503), {"id": 1}], ids=["503", "missing field"])
def test_no_change_goes_out_while_its_check_cannot_tell(fix, ticket, sync, service, answer):
    sync.add_check()
    service.routes["/status"] = answer
    fix()
    work()
    assert paths(service) == ["/status"]
    for _ in range(2):
        wait_for_the_second_try()

    assert (paths(service), handed_off(ticket)) == (["/status"] * 3, "tool_failed")


@pytest.mark.parametrize(
    ("risk", "state", "sent", "outcome"),
    [
        ("low", "paused", 1, "proven"),
        ("high", "paused", 1, "proven"),
        ("low", "healthy", 0, None),  # The check never failed, so the customer is asked.
        ("high", "healthy", 0, "recovered"),
    ],
)
def test_a_change_waits_until_its_check_can_tell(
    fix, ticket, sync, service, admin, risk, state, sent, outcome
):
    sync.add_check()
    fix(risk)
    if risk == "high":
        work()
        decide(ticket, admin)
    working, service.routes["/status"] = service.routes["/status"], Response(503)
    work()
    assert sync.sent("/relink") == []
    sync.state, service.routes["/status"] = state, working
    wait_for_the_second_try()

    assert (len(sync.sent("/relink")), outcomes(ticket)) == (sent, [outcome])


def test_a_later_change_waits_too_if_the_check_after_the_last_fix_could_not_tell(
    claude, ticket, sync, service
):
    sync.add_check()
    sync.add_relink()
    sync.add_runbook([{"id": "resume", "say": "Choose Resume."}, RELINK_STEP])
    claude.script(proposal(), proposal(reading="done"))
    work()
    service.routes["/status"] = Response(503)
    reply(ticket, "Done.")
    wait_for_the_second_try()

    assert (sync.sent("/relink"), handed_off(ticket)) == ([], "tool_failed")


def test_a_check_that_the_gate_keeps_refusing_hands_off(fix, ticket, sync, service):
    sync.add_check(arguments={"type": "object", "minProperties": 1})
    fix()
    for _ in range(3):
        wait_for_the_second_try()

    assert (paths(service), handed_off(ticket)) == ([], "tool_failed")


# Identity


def test_a_change_that_does_not_name_the_customer_still_waits_for_their_sign_in(
    fix, claude, article, sync, service, staff
):
    fix(body={"device": "{arguments.device}"})
    ticket = TicketFactory(product=article.product, actor=staff, caller_email="caller@example.com")
    actions.hand_back(ticket=ticket, actor=staff)
    work()

    assert service.requests == []
    assert "relink" not in [tool["tool"] for tool in sections(claude.requests[0])["tools"]]
    assert ticket.messages.filter(body__contains=f"/tickets/{ticket.pk}/confirm/").exists()


# What the service answers

UNCERTAIN = {
    "500": Response(500),
    "503": Response(503),
    "524": Response(524),
    "302": Response(302, headers={"Location": "/done"}),
    "202": Response(202, {"ok": True}),
    "GraphQL": {"data": {"relink": None}, "errors": [{"message": "Timed out"}]},
    "condition fails": {"ok": None},
    "condition undecided": {},
}


@pytest.mark.parametrize("answer", UNCERTAIN.values(), ids=UNCERTAIN)
def test_an_uncertain_change_goes_to_staff_and_is_not_called_done(fix, ticket, sync, service, answer):
    fix(passes_when="ok == `true`")
    service.routes["/relink"] = answer
    work()

    assert (last_call().status, handed_off(ticket), told_done(ticket)) == ("unknown", "tool_failed", False)
    assert paths(service) == ["/relink"]


def test_a_change_that_the_service_turns_down_is_not_called_done(fix, ticket, service):
    fix()
    service.routes["/relink"] = {"ok": False}
    work()

    assert (last_call().status, told_done(ticket), session_of(ticket).status) == (
        "failed",
        False,
        "escalated",
    )


@pytest.fixture
def unsettled(fix, ticket, sync, service):
    """The change was only accepted, and the check does not pass yet."""
    sync.add_check()
    fix()
    service.routes["/relink"] = Response(202)
    work()
    assert session_of(ticket).status == "verifying"


def test_an_uncertain_change_is_proven_if_the_check_then_passes(unsettled, ticket, sync):
    sync.state = "healthy"
    wait_for_the_second_try()

    assert (session_of(ticket).status, told_done(ticket)) == ("resolved", False)


def test_an_uncertain_change_goes_to_staff_if_the_check_still_fails(unsettled, ticket, sync):
    wait_for_the_second_try()

    assert (handed_off(ticket), told_done(ticket), len(sync.sent("/relink"))) == ("tool_failed", False, 1)
    assert "relink is unknown" in session_of(ticket).escalation.detail
    assert steps_of(ticket) in ([], [("relink", "failed")])


@pytest.mark.parametrize(
    "read",
    [using(arguments={"device": "other"}, reading="not_helped"), proposal(confidence=0.5), proposal()],
    ids=["another change", "a question", "nothing new"],
)
def test_no_reply_makes_it_forget_an_uncertain_change(unsettled, claude, ticket, sync, read):
    write(ticket, "Hello?")
    claude.script(read)
    let_pass(2)
    work()
    wait_for_the_second_try()

    assert (handed_off(ticket), len(sync.sent("/relink"))) == ("tool_failed", 1)


@pytest.mark.parametrize(
    ("status", "statuses"), [(429, ["failed", "succeeded"]), (409, ["failed", "refused"])]
)
def test_a_change_may_be_sent_again_only_after_it_did_nothing(
    claude, ticket, sync, service, status, statuses
):
    sync.add_relink()
    answers = [Response(status), {}]
    service.routes["/relink"] = lambda request: answers.pop(0)
    claude.script(using(), using(), proposal())
    work()

    assert [call.status for call in ToolCall.objects.all()] == statuses


def test_a_change_that_never_left_may_be_sent_after_a_hand_back(
    fix, claude, ticket, sync, staff, monkeypatch
):
    fix(credential="TOOL_SECRET_LATE")
    work()
    monkeypatch.setenv("TOOL_SECRET_LATE", "now-it-is-set")
    actions.hand_back(ticket=ticket, actor=staff)
    claude.script(using())
    work()

    assert (len(sync.sent("/relink")), told_done(ticket)) == (1, True)


@pytest.mark.parametrize("risk", ["low", "medium", "high"])
def test_a_step_waits_out_a_429_and_asks_nobody_again(claude, ticket, sync, service, admin, risk):
    sync.add_check()
    sync.add_relink(risk)
    sync.add_runbook([RELINK_STEP])
    working, service.routes["/relink"] = service.routes["/relink"], Response(429, {}, {"Retry-After": "30"})
    claude.script(proposal())
    work()
    if risk != "low":
        decide(ticket, admin)
        work()
    service.routes["/relink"] = working
    let_pass(20)
    work()
    assert len(sync.sent("/relink")) == 1
    let_pass(10)
    work()

    first, second = (request.headers["Idempotency-Key"] for request in sync.sent("/relink"))
    assert (first, session_of(ticket).status) == (second, "resolved")
    assert paths(service)[-3:] == ["/status", "/relink", "/status"]


@pytest.mark.parametrize("retry_after", ["", "soon", "86400"])
def test_a_step_that_gets_a_429_three_times_hands_off(claude, ticket, sync, service, retry_after):
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    service.routes["/relink"] = Response(429, {}, {"Retry-After": retry_after})
    claude.script(proposal())
    for _ in range(3):
        let_pass(60)
        work()

    assert (paths(service), handed_off(ticket), told_done(ticket)) == (["/relink"] * 3, "tool_failed", False)
