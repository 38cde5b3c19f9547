"""One run of a watch: a transaction that starts its call, the call, and a transaction that reads it."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime

from django.core.exceptions import ObjectDoesNotExist
from django.db import transaction
from django.db.models import QuerySet, prefetch_related_objects
from django.utils import timezone

from agents.diagnosis.actions import active_session
from agents.diagnosis.watches import relapses, schedule
from agents.diagnosis.watches.actions import failed_check
from agents.models import Check, Problem, Session, ToolCall, Watch
from agents.models.domains import DIAGNOSIS
from agents.runner import stop_reasons
from agents.tools import calls, executor
from agents.waking import make_due
from policies.outcomes import Outcome, Verdict
from support.leases import Lease, LeaseLost
from support.prepared import prepared, with_related
from tickets import actions as desk
from tickets.models import Ticket

MOST_CRASHES = 3


def run_watch(watch: Watch, *, seconds: float) -> None:
    """Runs a due watch on this thread, and at no set pace. A worker goes through `pacing` instead."""
    run = Run.claim(watch)
    if run and run.start():
        run.finish(run.send(seconds=seconds))


class Run:
    # Each transaction reads these afresh.
    watch: Watch
    problem: Problem
    session: Session | None  # The ticket's active one, which after proof may be a later one.

    def __init__(self, lease: Lease, ticket: Ticket, priority: int) -> None:
        self.lease, self.ticket, self.priority = lease, ticket, priority
        self.call: ToolCall | None = None
        self._session_fence: int | None = None

    @classmethod
    def claim(cls, watch: Watch) -> "Run | None":
        priority = watch.priority
        lease = Lease.claim(watch, priority=Watch.Priority.ROUTINE)
        if lease is None:
            return None
        if watch.crashes >= MOST_CRASHES:
            lease.release(due_at=None)
            return None
        ticket = _ticket_of.first(watch.problem_id)
        return cls(lease, ticket, priority) if ticket else None

    def start(self) -> bool:
        """Returns whether there is a call to send. If there is none, the watch has been released."""
        with suppress(LeaseLost, ObjectDoesNotExist), self._locked():
            watch, now = self.watch, timezone.now()
            earlier = self._earlier_check()
            if earlier is None:
                self._release(None)
            elif self._session_is_busy():
                watch.hurry(self.priority)
                self._release(now + schedule.BUSY_RETRY_AFTER, heeds_signals=False)
            elif watch.is_after_proof and self.problem.session.is_active:
                # The ticket's other problems are still open, so the hours have not begun.
                watch.started_at = watch.renewed_at = now
                self._release(schedule.next_look_after_proof(watch, now))
            elif self._may_act() and self._start_call(earlier):
                return True
            else:
                self._release(schedule.next_try(watch, now))
        return False

    def send(self, *, seconds: float) -> Outcome:
        """This needs no database connection, unless it takes so long that the lease must be renewed."""
        assert self.call
        with self.lease.heartbeat():
            return executor.run(self.call, seconds=seconds)

    def finish(self, outcome: Outcome) -> None:
        assert self.call
        calls.finish(self.call, outcome)
        with suppress(LeaseLost, ObjectDoesNotExist), self._locked():
            now = timezone.now()
            is_failure_after_proof = self.watch.is_after_proof and outcome.verdict == Verdict.FAILED
            is_news = outcome.verdict == Verdict.PASSED or is_failure_after_proof
            if not is_news or self._is_stopped() or not self._earlier_check():
                self._release(schedule.next_try(self.watch, now))
            elif self.watch.is_after_proof:
                self._release(relapses.read_check(self.watch, self.ticket, may_reopen=self._may_act()))
            else:
                self._wake_session()
                self.watch.hurry()
                self._release(now + schedule.BUSY_RETRY_AFTER)  # Proof starts the watch anew before then.

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with transaction.atomic():
            desk.lock(self.ticket)
            self.session = active_session(self.ticket)
            self.lease.renew()
            [self.watch] = _watch(self.lease.pk)
            self.problem = self.watch.problem
            self.problem.session.ticket = self.ticket
            yield

    def _earlier_check(self) -> ToolCall | None:
        """The run that this one repeats, or None if the watch is over."""
        if not self.watch.product.watch_hours:
            return None
        if self.watch.is_after_proof:
            return relapses.passed_check(self.problem, self.ticket)
        return failed_check(self.problem)

    def _session_is_busy(self) -> bool:
        return self.session is not None and bool(self.session.due_at or self.session.lease_until)

    def _is_stopped(self) -> bool:
        return stop_reasons.why_stopped(self.ticket.product_id, agent=DIAGNOSIS) is not None

    def _may_act(self) -> bool:
        if self.watch.is_after_proof and (self.session or not relapses.may_reopen(self.ticket)):
            return False
        return not self._is_stopped()

    def _start_call(self, earlier: ToolCall) -> bool:
        problem = self.problem
        call = self.call = self.watch.call = ToolCall(
            session=problem.session,
            diagnosis_id=problem.diagnosis_id,
            source=ToolCall.Source.WATCH,
            tool_key=earlier.tool_key,
        )
        is_started = calls.start_unattended(call, problem=problem, like=earlier)
        condition = earlier.as_check.condition
        Check.objects.create(
            call=call, problem_type=problem.problem_type, phase=Check.Phase.WATCH, condition=condition
        )
        self.lease.renew(call=call)
        self._session_fence = self.session.fence if self.session else None
        prefetch_related_objects([self.ticket], "requester")  # The call's own thread then needs no query.
        return is_started

    def _wake_session(self) -> None:
        """A turn that was taken during the call may know better, so the pass then counts for nothing."""
        if self.session and self.session.fence == self._session_fence and not self._session_is_busy():
            self.problem.last_check = self.call
            self.problem.save(update_fields=["last_check"])
            make_due(session=self.session)

    def _release(self, due_at: datetime | None, *, heeds_signals: bool = True) -> None:
        """A signal that came since the claim may be about a change that this run has missed."""
        watch = self.watch
        was_signalled = heeds_signals and watch.priority == Watch.Priority.SIGNAL
        if was_signalled and watch.result != Watch.Result.RELAPSED:
            due_at = schedule.soonest(watch, timezone.now())
        fields = ("priority", "started_at", "renewed_at", "result", "is_failing")
        self.lease.release(due_at=due_at, **{name: getattr(watch, name) for name in fields})


@prepared
def _ticket_of(problem_id: int) -> QuerySet[Ticket]:
    return Ticket.objects.filter(sessions__problems=problem_id)


@prepared
def _watch(watch_id: int) -> QuerySet[Watch]:
    watches = Watch.objects.filter(pk=watch_id)
    return with_related(
        watches,
        "product",
        "call",
        "problem__session",
        "problem__baseline__tool",
        "problem__baseline__as_check",
    )
