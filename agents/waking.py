"""A session runs once `due_at` has passed. Celery only starts it sooner than the sweep would."""

from datetime import timedelta

from django.utils import timezone

from agents.models import Session, Status
from support.celery import wake
from tickets.models import Ticket


def create_due_session(
    *, agent: str, trigger: Session.Trigger, ticket: Ticket | None = None, read_message_id: int = 0
) -> Session:
    """The caller then calls `wake_session`, unless it ends the session at once."""
    return Session.objects.create(
        agent=agent, trigger=trigger, ticket=ticket, read_message_id=read_message_id, due_at=timezone.now()
    )


def make_due(*, session: Session, after: timedelta = timedelta(0)) -> None:
    """Has a waiting session take another turn. The caller holds its lock."""
    session.move_to(Status.ANALYZING)
    if not session.failed_tries:  # Otherwise the delay before the retry still holds.
        session.due_at = timezone.now() + after
    session.save()
    if not after:
        wake_session(session.pk)


def wake_session(session_id: int) -> None:
    """Asks a worker to run the session, once the transaction commits."""
    wake("agents.run_turn", session_id)
