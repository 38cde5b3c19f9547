"""The moves that a session may make. docs/how-the-ai-works.md draws them."""

from django.utils import timezone

from agents.models import ENDED, Session, Status

_LEAVING = {Status.ESCALATED, Status.CANCELLED}
_WAITING = {Status.ASKING, Status.TROUBLESHOOTING, Status.AWAITING_APPROVAL}
MOVES: dict[str, set[Status]] = {
    Status.ANALYZING: {*_WAITING, Status.VERIFYING, *_LEAVING},
    Status.ASKING: {Status.ANALYZING, *_LEAVING},
    Status.TROUBLESHOOTING: {Status.ANALYZING, *_LEAVING},
    Status.AWAITING_APPROVAL: {Status.ANALYZING, *_LEAVING},
    Status.VERIFYING: {Status.ANALYZING, Status.RESOLVED, *_LEAVING},
    Status.RESOLVED: set(),
    Status.ESCALATED: set(),
    Status.CANCELLED: set(),
}
# A chat proves nothing, so it may end in any way from either state.
CHAT_MOVES: dict[str, set[Status]] = {
    Status.ANALYZING: {Status.ASKING, *ENDED},
    Status.ASKING: {Status.ANALYZING, *ENDED},
}


def move(session: Session, status: Status) -> None:
    """The caller holds the lock, and saves."""
    if status == session.status:
        return
    if status not in (MOVES if session.ticket_id else CHAT_MOVES).get(session.status, ()):
        raise ValueError(f"A session cannot go from {session.status} to {status}.")
    session.status = status
    if status in ENDED:
        session.ended_at = timezone.now()
        session.due_at = session.lease_until = None
