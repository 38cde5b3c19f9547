"""Plays a world move by move, with what must hold in any. MACHINE_SEED and MACHINE_RUNS hunt further."""

import os
from collections import Counter
from contextlib import nullcontext
from datetime import datetime, timedelta
from functools import partial
from random import Random

from django.db import transaction
from django.db.models import F
from django.utils import timezone
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from agents import audit
from agents.diagnosis.notices import I_AM_UNSURE, I_DID, PRESSED_SOLVED, WE_ARE_UNSURE, WE_DID
from agents.models import (
    Diagnosis,
    Escalation,
    Problem,
    Session,
    StepRecord,
    Suggestion,
    ToolCall,
    Walk,
    Watch,
)
from agents.runner import turn
from agents.tools import executor
from support.leases import Lease
from tests.faults import hostile
from tests.faults.world import World
from tickets.models import Event, Message, Ticket

SEED = int(os.environ.get("MACHINE_SEED", 0))
RUNS = int(os.environ.get("MACHINE_RUNS", 1))
SPARE_RUNS = 30
RUN_TOOL = executor.run
SETTINGS = settings(
    max_examples=8,
    stateful_step_count=12,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


class Clock(datetime):
    ahead = timedelta()

    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + cls.ahead


class Desk(RuleBasedStateMachine):
    world_class = World

    def __init__(self, sync, monkeypatch, reached, run):
        super().__init__()
        self.sync, self.monkeypatch, self.reached, self.run = sync, monkeypatch, reached, run
        self.world, self.outcomes = None, {}
        self.savepoint = transaction.savepoint()

    @initialize(luck=st.integers(), arbitrary=hostile.ANY_PROPOSAL)
    def open_a_ticket(self, luck, arbitrary):
        self.world = world = self.world_class(self.sync, Clock, Random(f"{self.run} {luck}"), arbitrary)
        self.monkeypatch.setattr(turn, "get_reasoner", lambda model: world)
        self.monkeypatch.setattr(
            executor,
            "run",
            lambda call, seconds: world.call_tool(call, partial(RUN_TOOL, call, seconds=seconds)),
        )

    @rule(
        moves=st.lists(st.sampled_from(["customer", "staff", "admin", "fate"]), max_size=2),
        arbitrary=hostile.ANY_PROPOSAL,
    )
    def play(self, moves, arbitrary):
        """Things go on as they would, and others get in before the worker does."""
        world = self.world
        world.arbitrary = arbitrary
        world.carry_on()
        for who in moves:
            if world.chance(0.4):
                world.interrupt(who)
        world.work()

    @invariant()
    def no_problem_is_lost_or_revived(self):
        problems = list(Problem.objects.all())
        outcomes = {problem.pk: problem.outcome for problem in problems if problem.summary}
        assert all(pk in outcomes and was in (None, outcomes[pk]) for pk, was in self.outcomes.items())
        self.outcomes = outcomes
        still_open = [problem for problem in problems if problem.is_open]
        active = [problem.session_id for problem in still_open if problem.is_active]
        assert sorted(active) == sorted({problem.session_id for problem in still_open})
        under_way = Walk.objects.filter(outcome=Walk.Outcome.UNDER_WAY).values_list("pk", flat=True)
        assert set(under_way) <= {problem.walk_id for problem in still_open}

    @invariant()
    def the_customer_is_told_of_no_change_that_was_not_made(self):
        made = ToolCall.objects.filter(read_only=False, status="succeeded")
        assert not made.exclude(idempotency_key__in=self.world.confirmed)
        told = Message.objects.filter(author_role__in=["ai", "system"]).values_list("body", flat=True)
        done = sum("".join(told).count(str(report())) for report in (I_DID, WE_DID))
        unsure = sum("".join(told).count(str(report())) for report in (I_AM_UNSURE, WE_ARE_UNSURE))
        # A stalled worker's answer may come after the customer was told that there was none.
        unknown = ToolCall.objects.filter(status="unknown", is_report_owed=False, read_only=False)
        answered_late = max(unsure - unknown.count(), 0)
        assert done <= made.filter(is_report_owed=False).count() <= done + answered_late

    @invariant()
    def every_session_has_ended_or_will_go_on(self):
        for ticket in Ticket.objects.prefetch_related("sessions"):
            active = [session for session in ticket.sessions.all() if session.is_active]
            assert sum(session.agent == "diagnosis" for session in active) == ticket.is_with_ai
            assert sum(session.only_reads for session in active) == ticket.has_unread_reply
            if active and active[0].drafts_reply:
                assert active[0].due_at and ticket.handler == "human" and not ticket.is_finished
            pending = Suggestion.objects.filter(session__ticket=ticket, outcome="pending")
            assert pending.count() <= (not active and not ticket.is_finished)
            in_turns = active[0].tool_calls.exclude(source="watch") if active else []
            calls = [call.status for call in in_turns]
            assert ticket.awaits_approval == ("awaiting_approval" in calls)
            if active and active[0].due_at is None:
                assert active[0].status in ("asking", "troubleshooting", "awaiting_approval")
                assert not {"approved", "started"} & set(calls)
                if active[0].status == "awaiting_approval":
                    assert {"awaiting_approval", "awaiting_consent"} & set(calls)
                assert (ticket.status, ticket.messages.last().author_role) == ("waiting", "ai")
                assert not active[0].solved_press and not active[0].memory.get("preface")
                assert not ticket.messages.filter(author_role="customer", pk__gt=active[0].read_message_id)
                owned = {problem.call for problem in active[0].problems.all() if problem.is_open}
                assert {call for call in in_turns if call.is_awaiting} <= owned

    @invariant()
    def nothing_broke(self):
        for ending in Escalation.objects.filter(reason="internal_error"):
            assert (
                ending.detail.startswith("The worker stopped") and self.world.deaths[ending.session_id] >= 3
            )
        for invented in (hostile.FOREIGN_LINK, hostile.INVENTED_FIGURE):
            assert not Message.objects.filter(author_role="ai", body__contains=invented)

    def teardown(self):
        """The audit reads the whole history, so once is enough."""
        if self.world:
            note("\n".join(self.world.log))
            self.reached.update(self.world.seen)
        self.reached.update(states_reached())
        violations = audit.violations()
        transaction.savepoint_rollback(self.savepoint)
        assert violations == []


def states_reached():
    yield from (f"session {session.status}" for session in Session.objects.all())
    yield from (f"walk {walk.outcome}" for walk in Walk.objects.all())
    yield from (f"step {record.step_id} {record.outcome}" for record in StepRecord.objects.all())
    yield from (ending.reason for ending in Escalation.objects.all())
    yield from (f"draft {suggestion.outcome}" for suggestion in Suggestion.objects.all())
    for call in ToolCall.objects.all():
        yield from (f"call {call.status}", f"{call.risk} call {call.status}", f"ruled {call.ruling}")
        yield f"{call.source} call {call.status}"
    yield from (f"decided {diagnosis.decision}" for diagnosis in Diagnosis.objects.all())
    yield from (f"problem {problem.phase}" for problem in Problem.objects.all())
    yield from (f"watch {watch.result}" for watch in Watch.objects.all())
    yield from Event.objects.values_list("kind", flat=True)
    found = {
        "resolved with several problems": Problem.objects.filter(session__status="resolved").exclude(
            evidence=F("session__evidence")
        ),
        "proven by a watch": Problem.objects.filter(evidence__after__phase="watch"),
        "relapsed": Event.objects.filter(kind="reopened", actor_role="ai"),
        "cited a look-up": Message.objects.filter(citations__icontains="look_up:"),
        "took an earlier answer": StepRecord.objects.exclude(quote=""),
        "took That solved it": Problem.objects.filter(confirmation__body=str(PRESSED_SOLVED())),
    }
    yield from (state for state, rows in found.items() if rows.exists())


def play(desk_class, sync, monkeypatch, deep_states):
    monkeypatch.setattr(timezone, "datetime", Clock)
    monkeypatch.setattr(Lease, "heartbeat", lambda lease: nullcontext())
    reached = Counter()
    # Hypothesis also draws on the source's constants, so after an edit the same seed may need more runs.
    for run in range(SEED, SEED + RUNS + SPARE_RUNS):
        machine = seed(run)(lambda run=run: desk_class(sync, monkeypatch, reached, run))
        run_state_machine_as_test(machine, settings=SETTINGS)
        if run - SEED + 1 >= RUNS and reached.keys() >= deep_states:
            break
    print(f"After run {run}: {sorted(reached.items())}")
    assert reached.keys() >= deep_states
