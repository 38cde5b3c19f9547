"""The customer hears once what came of an action, however the session goes on or ends."""

from datetime import timedelta
from importlib import import_module
from unittest import mock

import pytest
from django.apps import apps
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from agents import audit, tasks
from agents.diagnosis import reports
from agents.diagnosis.approvals import approve
from agents.models import ToolCall
from agents.runner.kill_switch import end_sessions_if_killed, set_kill_switch
from agents.tools import executor
from policies.models import Grant
from tests.agents.driving import handed_off, let_pass, proposal, work, write
from tests.agents.fixing import RELINK_STEP, last_call, using
from tests.faults.world import Death
from tests.tool_service import Response
from tickets import actions

ANSWERS = {
    "have done this": {"ok": True},
    "it did not work": Response(404),
    "got no confirmation": Response(503),
}
NOT_SENT = "did not carry this out"


def kill(ticket, staff):
    set_kill_switch(on=True, reason="", by="ops")
    end_sessions_if_killed()


ENDINGS = {
    "kill switch": kill,
    "take-over": lambda ticket, staff: actions.take(ticket=ticket, actor=staff),
    "closed": lambda ticket, staff: actions.close(ticket=ticket, actor=staff),
    "person": lambda ticket, staff: actions.request_person(ticket=ticket, actor=ticket.requester),
}
endings = pytest.mark.parametrize("end", ENDINGS.values(), ids=ENDINGS)


@pytest.fixture(autouse=True)
def audited(db):
    yield
    assert audit.violations() == []


@pytest.fixture
def allow(claude, ticket, sync, admin):
    def propose_and_allow(risk="medium"):
        sync.add_relink(risk)
        claude.script(using())
        claude.otherwise = proposal()
        work()
        approve(call=last_call(), actor=admin if risk == "high" else ticket.requester)

    return propose_and_allow


def told(ticket):
    """Who has reported what by mail, once the sweep has had its chance to add to it."""
    tasks.sweep()
    mailed = ticket.messages.filter(mail__isnull=False)
    return [
        (message.author_role, words)
        for message in mailed
        for words in [*ANSWERS, NOT_SENT]
        for _ in range(message.body.count(words))
    ]


def during_the_call(happen):
    send = executor.run

    def run(call, seconds):
        outcome = send(call, seconds=seconds)
        if not call.read_only:
            happen()
        return outcome

    return mock.patch.object(executor, "run", run)


@pytest.mark.parametrize("words", ANSWERS)
@pytest.mark.parametrize("risk", ["medium", "high"])
def test_the_ai_reports_each_outcome(allow, ticket, service, staff, risk, words):
    allow(risk)
    service.routes["/relink"] = ANSWERS[words]
    work()
    actions.take(ticket=ticket, actor=staff)
    assert told(ticket) == [("ai", words)]


@endings
@pytest.mark.parametrize("words", ANSWERS)
def test_the_desk_reports_a_result_that_arrives_after_the_end(allow, ticket, service, staff, end, words):
    allow()
    service.routes["/relink"] = ANSWERS[words]
    with during_the_call(lambda: end(ticket, staff)):
        work()
    assert words in ticket.messages.last().body
    assert told(ticket) == [("system", words)]


@endings
def test_the_desk_reports_a_change_whose_check_was_still_to_come(allow, ticket, sync, staff, end):
    sync.add_check()
    sync.relink_fixes_it = False
    allow()
    work()
    end(ticket, staff)
    assert told(ticket) == [("system", "have done this")]


@endings
@pytest.mark.parametrize("risk", ["medium", "high"])
def test_the_desk_reports_an_action_that_was_allowed_and_never_sent(allow, ticket, staff, end, risk):
    allow(risk)
    end(ticket, staff)
    assert told(ticket) == [("system", NOT_SENT)]


def test_the_ai_reports_an_allowed_action_that_the_gate_then_refused(allow, ticket):
    allow()
    Grant.objects.all().delete()
    work()
    assert told(ticket) == [("ai", NOT_SENT)]


@endings
def test_nothing_is_reported_of_an_action_that_nobody_allowed(waiting, ticket, staff, end):
    waiting("medium")
    end(ticket, staff)
    assert told(ticket) == []


def test_a_change_that_needed_no_consent_is_reported_although_the_model_fails(claude, ticket, sync):
    sync.add_relink()
    claude.script(using(), *[{"not": "a proposal"}] * 3)
    with during_the_call(lambda: write(ticket, "Any news?")):
        work()
    assert (handed_off(ticket), told(ticket)) == ("unusable_output", [("system", "have done this")])


def test_only_the_last_try_of_a_step_is_reported(claude, ticket, sync, service):
    sync.add_relink()
    sync.add_runbook([RELINK_STEP])
    claude.script(proposal())
    answers = iter([Response(429), {"ok": True}])
    service.routes["/relink"] = lambda request: next(answers)
    for _ in range(2):
        work()
        let_pass(600)
    assert told(ticket) == [("ai", "have done this")]


def test_the_sweep_reports_a_call_whose_worker_died_as_the_session_ended(allow, ticket, staff):
    allow()
    with mock.patch.object(executor, "run", side_effect=Death), pytest.raises(Death):
        work()
    kill(ticket, staff)
    assert told(ticket) == []
    with mock.patch.object(timezone, "now", return_value=timezone.now() + timedelta(minutes=5)):
        assert told(ticket) == told(ticket) == [("system", "got no confirmation")]


def test_the_sweep_reports_a_late_result_whose_worker_died(allow, ticket, staff):
    allow()
    dying = mock.patch.object(reports, "post_if_ended", side_effect=Death)
    with during_the_call(lambda: kill(ticket, staff)), dying, pytest.raises(Death):
        work()
    assert told(ticket) == [("system", "have done this")]
    assert handed_off(ticket) == "kill_switch"


def test_an_upgrade_marks_a_change_that_was_out_and_none_that_was_read(claude, ticket, sync):
    sync.add_relink()
    sync.add_runbook([RELINK_STEP, {"id": "second", "tool": "relink", "arguments": {"device": "tablet"}}])
    claude.script(proposal(), proposal(reading="not_helped"))
    work()
    write(ticket, "No luck.")
    with mock.patch.object(executor, "run", side_effect=Death), pytest.raises(Death):
        work()
    ToolCall.objects.update(is_report_owed=False)
    name = next(name for _, name in MigrationLoader(None).disk_migrations if name.endswith("owed_reports"))
    import_module(f"agents.migrations.{name}").mark_owed(apps, None)
    let_pass(16)
    work()
    assert told(ticket) == [("ai", "have done this"), ("ai", "got no confirmation")]
