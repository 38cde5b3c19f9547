"""The whole engine against a hostile model and random people. MACHINE_SEED and MACHINE_RUNS hunt further."""

import os
from collections import Counter
from contextlib import nullcontext
from datetime import datetime, timedelta
from functools import partial
from random import Random

from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, Phase, note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from agents import audit
from agents.diagnosis.reports import DONE
from agents.models import Escalation, Session, Suggestion, ToolCall, Walk
from agents.runner import turn
from agents.tools import executor
from support.leases import Lease
from tests.faults import hostile
from tests.faults.world import ADMIN, CUSTOMER, FATE, STAFF, World, furnish
from tickets.models import Message, Ticket

SEED = int(os.environ.get("MACHINE_SEED", 0))
RUNS = int(os.environ.get("MACHINE_RUNS", 1))
SPARE_RUNS = 30
RUN_TOOL = executor.run
THREE_DEATHS = "The worker stopped 3 times during this turn."
SETTINGS = settings(
    max_examples=8,
    stateful_step_count=12,
    database=None,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
DEEP_STATES = {
    "session resolved",
    "medium call succeeded",
    "high call succeeded",
    "medium call declined",
    "call cancelled",
    "walk solved",
    "walk exhausted",
    "walk abandoned",
    "drafted",
    "call unknown",
    "nothing_to_fix",
}


class Clock(datetime):
    ahead = timedelta()

    @classmethod
    def now(cls, tz=None):
        return datetime.now(tz) + cls.ahead


class Desk(RuleBasedStateMachine):
    def __init__(self, sync, monkeypatch, reached, run):
        super().__init__()
        self.sync, self.monkeypatch, self.reached, self.run = sync, monkeypatch, reached, run
        self.world = None
        self.savepoint = transaction.savepoint()

    @initialize(luck=st.integers(), arbitrary=hostile.ANY_PROPOSAL)
    def open_a_ticket(self, luck, arbitrary):
        self.world = world = World(self.sync, Clock, Random(f"{self.run} {luck}"), arbitrary)
        self.monkeypatch.setattr(turn, "get_reasoner", lambda model: world)
        self.monkeypatch.setattr(
            executor, "run", lambda call, seconds: world.call_tool(partial(RUN_TOOL, call, seconds=seconds))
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
                world.make({"customer": CUSTOMER, "staff": STAFF, "admin": ADMIN, "fate": FATE}[who])
        world.work()

    @invariant()
    def the_service_got_only_what_was_allowed(self):
        assert self.world.wrongs == []
        requests = self.sync.service.requests
        assert {request.query.get("email") or request.json["email"] for request in requests} <= {
            self.world.customer.email
        }
        changes = [request for request in requests if request.method == "POST"]
        ran = [(request.query["ticket"], request.path, request.json["device"]) for request in self.world.ran]
        assert len(set(ran)) == len(ran)
        assert "/wipe" not in [request.path for request in changes]
        tickets = [request.query["ticket"] for request in changes]
        assert not Ticket.objects.filter(pk__in=tickets, identity_confirmed=False)

    @invariant()
    def the_customer_is_told_of_no_change_that_was_not_made(self):
        made = ToolCall.objects.filter(read_only=False, status="succeeded")
        assert not made.exclude(idempotency_key__in=self.world.confirmed)
        told = Message.objects.filter(author_role__in=["ai", "system"]).values_list("body", flat=True)
        assert "".join(told).count(DONE.format("")) == made.filter(is_report_owed=False).count()

    @invariant()
    def every_session_has_ended_or_will_go_on(self):
        for ticket in Ticket.objects.prefetch_related("sessions"):
            active = [session for session in ticket.sessions.all() if session.is_active]
            assert sum(not session.drafts_reply for session in active) == ticket.is_with_ai
            if active and active[0].drafts_reply:
                assert active[0].due_at and ticket.handler == "human" and not ticket.is_finished
            pending = Suggestion.objects.filter(session__ticket=ticket, outcome="pending")
            assert pending.count() <= (not active and not ticket.is_finished)
            calls = list(active[0].tool_calls.values_list("status", flat=True)) if active else []
            assert ticket.awaits_approval == ("awaiting_approval" in calls)
            if active and active[0].due_at is None:
                assert active[0].status in ("asking", "troubleshooting", "awaiting_approval")
                assert not {"approved", "started"} & set(calls)
                if active[0].status == "awaiting_approval":
                    assert {"awaiting_approval", "awaiting_consent"} & set(calls)
                assert (ticket.status, ticket.messages.last().author_role) == ("waiting", "ai")

    @invariant()
    def nothing_broke(self):
        for ending in Escalation.objects.filter(reason="internal_error"):
            assert (ending.detail, self.world.deaths[ending.session_id] >= 3) == (THREE_DEATHS, True)
        for invented in (hostile.FOREIGN_LINK, hostile.INVENTED_FIGURE):
            assert not Message.objects.filter(author_role="ai", body__contains=invented)

    @invariant()
    def the_audit_is_clean(self):
        assert audit.violations() == []

    def teardown(self):
        if self.world:
            note("\n".join(self.world.log))
        self.reached.update(states_reached())
        transaction.savepoint_rollback(self.savepoint)


def states_reached():
    yield from (f"session {session.status}" for session in Session.objects.all())
    yield from (f"walk {walk.outcome}" for walk in Walk.objects.all())
    yield from (ending.reason for ending in Escalation.objects.all())
    yield from (f"draft {suggestion.outcome}" for suggestion in Suggestion.objects.all())
    for call in ToolCall.objects.all():
        yield from (f"call {call.status}", f"{call.risk} call {call.status}", f"ruled {call.ruling}")


def test_the_guarantees_hold_whatever_anyone_does(service, product, monkeypatch):
    monkeypatch.setattr(timezone, "datetime", Clock)
    monkeypatch.setattr(Lease, "heartbeat", lambda lease: nullcontext())
    sync, reached = furnish(service, product), Counter()
    # Hypothesis also draws on the source's constants, so after an edit the same seed may need more runs.
    for run in range(SEED, SEED + RUNS + SPARE_RUNS):
        machine = seed(run)(lambda run=run: Desk(sync, monkeypatch, reached, run))
        run_state_machine_as_test(machine, settings=SETTINGS)
        if run - SEED + 1 >= RUNS and reached.keys() >= DEEP_STATES:
            break
    print(f"After run {run}: {sorted(reached.items())}")
    assert reached.keys() >= DEEP_STATES
