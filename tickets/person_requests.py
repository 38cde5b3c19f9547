"""Whether a customer has asked for a person. The hand-off reason cannot say, since later ones replace it."""

from django.db.models import Q

from support.errors import Conflict
from tickets import extensions
from tickets.models import Event, HandoffReason, Party, Ticket

ASKED_DETAIL = f"({HandoffReason.HUMAN_REQUESTED.label})"
# A filter for events. Those that older versions stored for the customer's button may have no detail.
ASKED_FOR_A_PERSON = Q(kind=Event.Kind.HANDED_OFF) & (
    Q(detail=ASKED_DETAIL) | Q(actor_role=Party.CUSTOMER, detail="")
)


class AskedForAPerson(Conflict):
    """The ticket stays with staff, because its customer asked for a person."""


def asked_for_a_person(ticket: Ticket) -> bool:
    """Whether the customer has ever asked on this ticket, with the button or in words."""
    return ticket.events.filter(ASKED_FOR_A_PERSON).exists() or any(
        each.asked_for_a_person(ticket) for each in extensions.installed()
    )
