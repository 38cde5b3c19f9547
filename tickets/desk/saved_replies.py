from django.db.models import Q, QuerySet

from support.errors import Conflict
from support.models import User
from tickets import placeholders
from tickets.models import SavedReply, Ticket

Offered = list[tuple[SavedReply, str]]


def offered(ticket: Ticket, user: User) -> Offered:
    """Each with its text as this user would send it on this ticket."""
    return [(saved, placeholders.fill(saved.body, ticket=ticket, staff=user)) for saved in _of(ticket)]


def added_to(body: str, saved_id: int, *, ticket: Ticket, user: User) -> str:
    saved = _of(ticket).filter(pk=saved_id).first()
    if saved is None:
        raise Conflict("That saved reply is no longer offered for this product.")
    return f"{body.rstrip()}\n\n{placeholders.fill(saved.body, ticket=ticket, staff=user)}".lstrip("\n")


def _of(ticket: Ticket) -> QuerySet[SavedReply]:
    return SavedReply.objects.filter(Q(product=None) | Q(product=ticket.product_id))
