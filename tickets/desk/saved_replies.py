"""Staff's saved replies. Placeholders are filled by one pass of substitution, so nothing in them can run."""

import re
from collections.abc import Callable

from django.core.exceptions import ValidationError
from django.db.models import Q, QuerySet

from support.errors import Conflict
from support.markdown import escape
from support.models import User
from tickets.models import SavedReply, Ticket

PLACEHOLDER = re.compile(r"\{(\w+\.\w+)\}")
VALUES: dict[str, Callable[[Ticket, User], str]] = {
    "customer.name": lambda ticket, staff: ticket.requester.name or "there",
    "customer.first_name": lambda ticket, staff: ticket.requester.name.partition(" ")[0] or "there",
    "staff.name": lambda ticket, staff: staff.name or "Our team",  # never their address
    "product.name": lambda ticket, staff: ticket.product.name,
    "ticket.number": lambda ticket, staff: str(ticket.pk),
    "ticket.subject": lambda ticket, staff: ticket.subject,
}
LISTED = ", ".join(f"{{{name}}}" for name in VALUES)

Offered = list[tuple[SavedReply, str]]


def offered(ticket: Ticket, user: User) -> Offered:
    """Lists the saved replies, each with its text as this user would send it on this ticket."""
    return [(saved, fill(saved.body, ticket=ticket, staff=user)) for saved in _of(ticket)]


def added_to(body: str, saved_id: int, *, ticket: Ticket, user: User) -> str:
    saved = _of(ticket).filter(pk=saved_id).first()
    if saved is None:
        raise Conflict("That saved reply is no longer offered for this product.")
    return f"{body.rstrip()}\n\n{fill(saved.body, ticket=ticket, staff=user)}".lstrip("\n")


def fill(text: str, *, ticket: Ticket, staff: User) -> str:
    def value(found: re.Match[str]) -> str:
        return escape(VALUES[found[1]](ticket, staff)) if found[1] in VALUES else found[0]

    return PLACEHOLDER.sub(value, text)


def refuse_unknown(text: str) -> None:
    for name in PLACEHOLDER.findall(text):
        if name not in VALUES:
            raise ValidationError(f"There is no placeholder {{{name}}}. Use one of {LISTED}.")


def _of(ticket: Ticket) -> QuerySet[SavedReply]:
    return SavedReply.objects.filter(Q(product=None) | Q(product=ticket.product_id))
