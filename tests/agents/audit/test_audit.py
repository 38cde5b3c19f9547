"""A history that the engine really made is clean, and each thing planted in it is caught."""

import re
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from agents import audit
from agents.diagnosis import pending
from agents.diagnosis.approvals import approve
from agents.diagnosis.drafts import actions as drafts
from agents.models import (
    Check,
    Diagnosis,
    Escalation,
    Evidence,
    Interaction,
    Session,
    StepRecord,
    ToolCall,
    Walk,
)
from policies.models import ConfidencePolicy, Tool
from support.models import User
from tests.agents.driving import proposal, reply, work
from tests.agents.fixing import ACCEPTING, RELINK_STEP, answering, last_call, wait_for_the_second_try
from tests.factories import TicketFactory
from tests.threads import at_once
from tickets import actions
from tickets.models import Event, Message, Ticket

HOUR = timedelta(hours=1)


@pytest.fixture
def history(claude, ticket, sync, admin):
    """A walk that ends in an approved, proven fix and is reopened; one taken over; a caller's, drafted."""
    sync.add_check()
    sync.add_relink("high")
    sync.add_runbook([*ACCEPTING, RELINK_STEP])
    claude.script(proposal(), proposal(reading="done"), proposal(reading="not_helped"))
    work()
    pending.answer_step(ticket=ticket, actor=ticket.requester, step_id="icon", label="no", channel="portal")
    work()
    reply(ticket, "Restarted.")
    wait_for_the_second_try()
    approve(call=last_call(), actor=admin)
    work()
    reply(ticket, "It is back.")
    sync.state = "paused"
    taken = TicketFactory(product=ticket.product)
    claude.script(answering((1, taken.messages.get().body, "yes")))
    work()
    actions.take(ticket=taken, actor=admin)
    called = TicketFactory(product=ticket.product, actor=admin, caller_email="c@example.com")
    drafts.request(ticket=called, actor=admin)
    claude.script(proposal())
    work()
    actions.resolve(ticket=called, actor=admin)


RELINK = ToolCall.objects.filter(tool_key="relink")
BEFORE = ToolCall.objects.filter(as_check__phase="before")
RECHECK = ToolCall.objects.filter(as_check__phase="recheck")
AFTER = ToolCall.objects.filter(as_check__phase="after")
SOLVED = Walk.objects.filter(outcome="solved")


def change(rows, **fields):
    return lambda: rows.update(**fields)


def copy(rows, **fields):
    def plant():
        row = rows.first()
        vars(row).update(id=None, **fields)
        row.save(force_insert=True)

    return plant


def step(step_id):
    return StepRecord.objects.filter(walk__outcome="solved", step_id=step_id)


def summary(**parts):
    taken = Escalation.objects.filter(reason="taken_over")
    return lambda: taken.update(summary=taken.get().summary | parts)


def consent_of_another():
    RELINK.update(risk="medium", decided_by=User.objects.get(email="c@example.com"))


def approved_by_the_requester():
    RELINK.update(decided_by=RELINK.get().session.ticket.requester)


def borrowed_check():
    Evidence.objects.update(before=Check.objects.latest("id"))


def reopened_without_a_session():
    Ticket.objects.update(reopened_from="")
    Session.objects.filter(status="resolved").update(status="cancelled")


PLANTED = [
    ("0 of the 1 sessions", lambda: Session.objects.filter(status="escalated").delete()),
    ("0 of the 1 sessions", change(Event.objects.filter(kind="opened"), actor_role="customer")),
    ("1 of the 2 sessions", copy(Event.objects.all(), kind="handed_back")),
    ("proceed at 0.74", change(Diagnosis.objects, confidence=0.74)),
    ("ask at 0.39", change(Diagnosis.objects, confidence=0.39, decision="ask")),
    (r"interaction \d+: .* did not proceed", change(Diagnosis.objects, decision="ask")),
    (r"tool call \d+: .* did not proceed", change(Diagnosis.objects, decision="escalate")),
    (r"walk \d+: .* did not proceed", change(Diagnosis.objects, decision="ask")),
    ("rests on no diagnosis", change(Interaction.objects, diagnosis=None)),
    ("rests on no diagnosis", lambda: RELINK.update(diagnosis=Diagnosis.objects.last())),
    ("without the approval", change(RELINK, decided_by=None)),
    ("without the approval", change(RELINK, decider_could_approve=False)),
    ("without the approval", change(RELINK, decided_at=F("started_at") + HOUR)),
    ("without the approval", change(BEFORE, risk="")),
    ("without its customer's consent", change(BEFORE, risk="medium")),
    ("without its customer's consent", consent_of_another),
    ("the gate ruled not_permitted", change(RELINK, ruling="not_permitted")),
    ("although it is rejected", change(RELINK, status="rejected")),
    ("no record of its start", change(RELINK, started_at=None)),
    ("started after session", change(RELINK, started_at=F("started_at") + HOUR)),
    ("approved by the ticket's own customer", approved_by_the_requester),
    ("had not signed in", change(RELINK, identity_confirmed=False)),
    ("its check had passed", change(RECHECK, verdict="passed")),
    ("repeats tool call", copy(RELINK)),
    ("repeats tool call", copy(RELINK, status="unknown")),
    ("without a resolved session", reopened_without_a_session),
    ("without a resolved session", change(Ticket.objects.filter(status="resolved"), resolved_by="ai")),
    ("without a resolved session", copy(Event.objects.filter(kind="resolved", actor_role="ai"))),
    ("has no evidence", change(Escalation.objects, reason="other_problems")),
    ("belong to another session", borrowed_check),
    ("not the same check", change(AFTER, fingerprint="edited")),
    ("not the same check", change(Check.objects.filter(phase="after"), condition="`true`")),
    ("different problem types", change(Check.objects.filter(phase="after"), problem_type="quota")),
    ("did not find the fault", change(BEFORE, verdict="inconclusive")),
    ("did not pass", change(AFTER, verdict="failed")),
    ("not before the fix", change(Evidence.objects, fixed_at=F("fixed_at") - HOUR)),
    ("not after the fix", change(Evidence.objects, fixed_at=F("fixed_at") + HOUR)),
    ("took step restart where its version has icon", lambda: step("icon").delete()),
    ("took step restart where its version has resume", change(step("icon"), answer="yes")),
    ("went past step icon", change(step("icon"), answer="maybe")),
    ("went past step restart", change(step("restart"), outcome="waiting")),
    ("a call that its version does not have", change(RELINK, arguments={"device": "all"})),
    ("exhausted with step resume", change(Walk.objects.filter(outcome="interrupted"), outcome="exhausted")),
    ("already been walked", copy(SOLVED)),
    ("no summary", lambda: Escalation.objects.all().delete()),
    ("no summary", summary(problem="")),
    ("lacks diagnosis", change(Escalation.objects, summary={"problem": "Paused"})),
    ("does not list the steps", summary(steps=[])),
    ("does not list the tool calls", summary(tool_calls=[])),
    (
        "no active session",
        copy(Message.objects.filter(author_role="ai"), created_at=timezone.now() + 99 * HOUR),
    ),
]


def test_a_true_history_is_clean(history, capsys):
    call_command("audit")
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == len(audit.GUARANTEES)
    assert all(line.startswith("ok") for line in lines)
    assert lines[0] == "ok      Every ticket had a session, or a reason for none (3 checked)"


def assert_each_is_caught(planted, subtests):
    for expected, plant in planted:
        with subtests.test(expected), transaction.atomic():
            plant()
            found = audit.violations()
            transaction.set_rollback(True)
            assert any(re.search(expected, fault) for fault in found), found
    assert audit.violations() == []


def test_each_planted_violation_is_caught(history, subtests):
    assert_each_is_caught(PLANTED, subtests)


def test_a_broken_guarantee_exits_with_1_and_names_the_rows(history, capsys):
    RELINK.update(decided_by=None)
    with pytest.raises(CommandError, match=f"1 of {len(audit.GUARANTEES)}") as failure:
        call_command("audit")
    assert failure.value.returncode == 1
    assert (
        "BROKEN  No tool ran without the decision that its risk needs\n"
        f"        tool call {RELINK.get().pk}: relink started without the approval"
    ) in capsys.readouterr().out


def test_a_change_from_before_a_rule_is_not_judged_by_it(history):
    approved_by_the_requester()
    RECHECK.update(verdict="passed")
    RELINK.update(identity_confirmed=None)  # as the migration leaves it
    assert audit.violations() == []


def test_todays_configuration_does_not_judge_the_past(history, sync):
    sync.add_runbook([{"id": "new", "say": "The new way."}], enabled=False)
    ConfidencePolicy.objects.update(high=1, low=1)
    Tool.objects.all().delete()
    User.objects.update(role="customer", is_active=False)
    Session.objects.update(memory={})
    assert audit.violations() == []


@pytest.mark.django_db(transaction=True)
def test_it_sees_one_moment_and_holds_nobody_up(ticket):
    def count():
        return len(list(audit.GUARANTEES[0].check()))

    with audit.snapshot():
        assert count() == 1
        [opened] = at_once(lambda: TicketFactory(product=ticket.product))
        assert (type(opened), count()) == (Ticket, 1)
    assert count() == 2
