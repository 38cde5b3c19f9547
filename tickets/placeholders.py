"""What a saved reply may say about its ticket. One pass of plain substitution, so nothing in it can run."""

import re
from collections.abc import Callable

from django.core.exceptions import ValidationError

from support.markdown import escape
from support.models import User
from tickets.models import Ticket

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


def fill(text: str, *, ticket: Ticket, staff: User) -> str:
    def value(found: re.Match[str]) -> str:
        return escape(VALUES[found[1]](ticket, staff)) if found[1] in VALUES else found[0]

    return PLACEHOLDER.sub(value, text)


def refuse_unknown(text: str) -> None:
    for name in PLACEHOLDER.findall(text):
        if name not in VALUES:
            raise ValidationError(f"There is no placeholder {{{name}}}. Use one of {LISTED}.")
