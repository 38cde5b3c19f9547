"""A draft's buttons on the desk's ticket page."""

from agents.diagnosis.drafts import actions
from support.models import User
from tickets.models import Ticket
from tickets.pages import posted_number


def request(ticket: Ticket, actor: User, argument: str) -> None:
    actions.request(ticket=ticket, actor=actor)


def send(ticket: Ticket, actor: User, suggestion_id: str) -> None:
    actions.send(ticket=ticket, actor=actor, suggestion_id=posted_number(suggestion_id))


def edit(ticket: Ticket, actor: User, suggestion_id: str) -> str:
    return actions.edit(ticket=ticket, actor=actor, suggestion_id=posted_number(suggestion_id))


def discard(ticket: Ticket, actor: User, suggestion_id: str) -> None:
    actions.discard(ticket=ticket, actor=actor, suggestion_id=posted_number(suggestion_id))
