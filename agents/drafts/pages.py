"""A draft's buttons on the desk's ticket page, and the rows that the page follows."""

from django.db.models import OuterRef

from agents.domains import DRAFTER
from agents.drafts import actions
from agents.models import Session, Suggestion
from support.models import User
from tickets import extensions
from tickets.models import Ticket
from tickets.pages import posted_number


def extend_the_desk() -> None:
    extensions.buttons["draft"] = _request
    extensions.buttons["send-draft"] = _send
    extensions.buttons["discard-draft"] = _discard
    extensions.inserts["edit-draft"] = _edit
    extensions.watched += [
        Session.objects.active().filter(ticket=OuterRef("pk"), agent=DRAFTER),
        Suggestion.objects.filter(session__ticket=OuterRef("pk"), editor__isnull=False),
    ]


def _request(ticket: Ticket, actor: User, argument: str) -> None:
    actions.request(ticket=ticket, actor=actor)


def _send(ticket: Ticket, actor: User, suggestion_id: str) -> None:
    actions.send(ticket=ticket, actor=actor, suggestion_id=posted_number(suggestion_id))


def _edit(ticket: Ticket, actor: User, suggestion_id: str) -> str:
    return actions.edit(ticket=ticket, actor=actor, suggestion_id=posted_number(suggestion_id))


def _discard(ticket: Ticket, actor: User, suggestion_id: str) -> None:
    actions.discard(ticket=ticket, actor=actor, suggestion_id=posted_number(suggestion_id))
