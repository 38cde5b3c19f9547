"""Work is a due session. The broker only brings a worker to it sooner than the sweep would."""

from django.utils import timezone

from agents.models import Session
from support.celery import wake
from tickets.models import Ticket


def create_due_session(
    *, agent: str, trigger: Session.Trigger, ticket: Ticket | None = None, read_message_id: int = 0
) -> Session:
    """The caller then wakes it, unless it ends at once."""
    return Session.objects.create(
        agent=agent, trigger=trigger, ticket=ticket, read_message_id=read_message_id, due_at=timezone.now()
    )


def wake_session(session_id: int) -> None:
    """Once the transaction commits."""
    wake("agents.run_turn", session_id)
