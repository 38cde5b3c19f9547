from collections.abc import Iterator
from heapq import merge

from tickets.models import Event, Message, OutgoingMail, Ticket

# Each of these comes with a message, which says it better.
TOLD_BY_A_MESSAGE = (Event.Kind.OPENED, Event.Kind.CUSTOMER_WROTE, Event.Kind.REPLIED, Event.Kind.NOTED)


def entries(ticket: Ticket) -> Iterator[Message | Event]:
    """Messages, notes and events, oldest first. Nothing is read until they are asked for."""
    messages = ticket.messages.select_related("author", "mail")
    events = ticket.events.exclude(kind__in=TOLD_BY_A_MESSAGE).select_related("actor")
    rows: list[list[Message | Event]] = [list(messages), list(events)]
    yield from merge(*rows, key=lambda entry: entry.created_at)


def mail_trouble(ticket: Ticket) -> list[tuple[int, str]]:
    """The one thing on a ticket's page that changes without an event."""
    troubled = OutgoingMail.objects.filter(message__ticket=ticket).exclude(error="")
    return list(troubled.order_by("id").values_list("id", "state"))
