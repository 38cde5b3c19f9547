"""Claims a due session, runs its agent's steps, and deals with whatever cuts them short."""

import logging
from contextlib import suppress
from datetime import datetime, timedelta

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from agents.errors import HandOff, Stale, Superseded
from agents.models import Session
from agents.models.sessions import SessionQuerySet
from agents.reasoners.base import Failure, ReasonerError
from agents.registry import get_agent
from agents.runner import shutdown
from agents.runner.kill_switch import end_sessions_if_killed
from agents.runner.turn import Turn
from agents.waking import wake_session
from support import logs
from support.celery import stopping
from support.leases import Lease
from support.prepared import prepared, with_related
from tickets.models import HandoffReason as Reason

logger = logging.getLogger(__name__)

MOST_CRASHES = 3
RETRY_SECONDS = (2, 8, 15, 20)  # The last one repeats.
LONGEST_RETRY_SECONDS = 60
# Someone is watching a chat or a trial, and is better served by its fallback than by a long wait.
WATCHED_RETRY_SECONDS = 10
SWEEP_BATCH = 200


def run_turn(session_id: int) -> None:
    """It is safe to call at any time: nothing happens unless the session is due and unclaimed."""
    session = _claimable.first(session_id, timezone.now())
    if session is None or not (lease := Lease.claim(session)):
        return
    logs.note(ticket_id=session.ticket_id, session_id=session.pk)
    turn = Turn(session)
    with lease.heartbeat(), shutdown.in_flight(lease), suppress(Superseded):
        try:
            _run_steps(turn, lease)
        except HandOff as hand_off:
            _hand_off(turn, hand_off.reason, hand_off.detail)
        except ReasonerError as error:
            _retry_or_hand_off(turn, error)
        except (Superseded, OperationalError, InterfaceError):
            raise  # While the database is down, the lease runs out, and the turn is taken again.
        except Exception as error:
            if not Session.objects.filter(pk=session_id).exists():
                return  # The customer was erased, along with the rows that the step was using.
            logger.exception("Session %s failed.", session_id)
            _hand_off(turn, Reason.INTERNAL_ERROR, f"{type(error).__name__}; the worker's log has the rest.")


def tick() -> None:
    """Runs every second, and wakes the sessions whose delay has just run out."""
    _wake(Session.objects.claimable().filter(due_at__gt=timezone.now() - timedelta(seconds=2)))


def sweep() -> None:
    """Wakes the sessions whose worker died, or whose message the broker lost."""
    end_sessions_if_killed()
    _wake(Session.objects.claimable())


@prepared
def _claimable(session_id: int, now: datetime) -> SessionQuerySet:
    sessions = Session.objects.claimable(now).filter(pk=session_id)
    return with_related(sessions, "ticket__product", "ticket__category")


def _wake(sessions: SessionQuerySet) -> None:
    for session_id in sessions.order_by("due_at").values_list("id", flat=True)[:SWEEP_BATCH]:
        wake_session(session_id)


def _run_steps(turn: Turn, lease: Lease) -> None:
    agent = get_agent(turn.session.agent).factory(turn)
    while not stopping.is_set():
        turn.check()
        if _has_crashed_too_often(turn):
            detail = f"The worker stopped {turn.session.crashes} times during this turn."
            raise HandOff(Reason.INTERNAL_ERROR, detail)
        with suppress(Stale):
            agent.step()
            if turn.is_over:
                return
    shutdown.give_back(lease)


def _has_crashed_too_often(turn: Turn) -> bool:
    if turn.session.crashes == MOST_CRASHES:
        return not turn.subject.is_worth_another_try(turn.session)
    return turn.session.crashes > MOST_CRASHES


def _hand_off(turn: Turn, reason: Reason, detail: str) -> None:
    with turn.locked():
        turn.subject.give_up(turn.session, reason, detail)


def _retry_or_hand_off(turn: Turn, error: ReasonerError) -> None:
    logger.warning("Session %s got no answer from the model: %s", turn.session.pk, error.detail)
    with turn.locked():
        session = turn.session
        limit = turn.budget.retry_seconds
        if not session.ticket_id:
            limit = min(limit, WATCHED_RETRY_SECONDS)
        spent = (session.failed_seconds if session.failed_tries else 0) + turn.failed_call_seconds
        if error.failure != Failure.TRANSIENT or spent >= limit:
            is_unusable = error.failure in (Failure.UNUSABLE, Failure.OFF_SCHEMA)
            reason = Reason.UNUSABLE_OUTPUT if is_unusable else Reason.PROVIDER_FAILED
            turn.subject.give_up(session, reason, error.detail)
            return
        delay = retry_delay(session.failed_tries, seconds_left=limit - spent, retry_after=error.retry_after)
        turn.wait(until=timezone.now() + timedelta(seconds=delay))
        session.failed_tries += 1
        session.failed_seconds = spent + delay
        session.turn_seconds = turn.seconds_worked
        # A call that hung was part of the outage and not work, unless the turn's own limit cut it short.
        if session.turn_seconds < turn.budget.turn_seconds:
            session.turn_seconds -= turn.failed_call_seconds


def retry_delay(failed_tries: int, *, seconds_left: float, retry_after: float | None) -> float:
    """Returns the seconds to wait. The provider's Retry-After wins, even over the time that is left."""
    back_off = RETRY_SECONDS[min(failed_tries, len(RETRY_SECONDS) - 1)]
    return min(retry_after or min(back_off, seconds_left), LONGEST_RETRY_SECONDS)
