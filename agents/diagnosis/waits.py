"""Wakes a session whose runbook has waited as long as its `wait` step says.

The time is on the step's record, since a session that is due counts as busy: no watch would run meanwhile.
"""

from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.diagnosis import actions
from agents.models import Phase, Problem, StepRecord
from agents.waking import make_due
from tickets import actions as desk
from tickets.models import Ticket

IDLE_PHASES = (Phase.AWAIT_REPLY, Phase.AWAIT_ANSWER)


def is_over(problem: Problem) -> bool:
    record = problem.walk.position() if problem.phase in IDLE_PHASES and problem.walk else None
    return bool(record and record.due_at and record.due_at <= timezone.now())


def under_way() -> QuerySet[StepRecord]:
    return StepRecord.objects.filter(outcome=StepRecord.Outcome.WAITING, due_at__isnull=False)


def time_left(ticket: Ticket) -> timedelta | None:
    """How long the problem that has the customer's attention has yet to wait, if it is at a wait."""
    idle = Problem.objects.filter(session__ticket=ticket, phase__in=IDLE_PHASES)
    due_at = under_way().filter(walk__in=idle.values("walk")).values_list("due_at", flat=True).first()
    return max(due_at - timezone.now(), timedelta(0)) if due_at else None


def sweep() -> None:
    for ticket in Ticket.objects.filter(pk__in=_overdue().values("session__ticket")):
        with suppress(Ticket.DoesNotExist):  # The customer may have been erased.
            wake_if_over(ticket)


@transaction.atomic
def wake_if_over(ticket: Ticket) -> None:
    desk.lock(ticket)
    session = actions.active_session(ticket)
    if session and _overdue().filter(session=session).exists():
        make_due(session=session)


def _overdue() -> QuerySet[Problem]:
    """A problem that waits its turn goes on when it gets it."""
    over = under_way().filter(due_at__lte=timezone.now())
    return Problem.objects.filter(walk__in=over.values("walk"), phase__in=IDLE_PHASES, session__due_at=None)
