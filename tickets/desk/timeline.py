from collections.abc import Iterator
from functools import cache
from heapq import merge
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import F, OuterRef
from django.shortcuts import get_object_or_404

from support.models import User
from tickets import access, extensions, pages
from tickets.actions.staff import written_by_others
from tickets.expressions import Names, RowCount
from tickets.models import Event, Follower, IncomingMail, Message, OutgoingMail, Ticket
from tickets.queues import for_the_desk, newest

# Each of these comes with a message, which says it better.
TOLD_BY_A_MESSAGE = (Event.Kind.OPENED, Event.Kind.CUSTOMER_WROTE, Event.Kind.REPLIED, Event.Kind.NOTED)


class Entry(NamedTuple):
    """An event, or a message with its mails. A template is slow to find that an attribute is missing."""

    event: Event | None = None
    message: Message | None = None
    source: IncomingMail | None = None
    mail: OutgoingMail | None = None


def entries(ticket: Ticket) -> Iterator[Entry]:
    """Messages, notes and events, oldest first. Nothing is read until they are asked for."""
    messages = pages.with_files(ticket.messages.select_related("author", "mail", "source"))
    events = ticket.events.exclude(kind__in=TOLD_BY_A_MESSAGE).select_related("actor")
    rows: list[list[Message | Event]] = [list(messages), list(events)]
    for row in merge(*rows, key=attrgetter("created_at")):
        if isinstance(row, Event):
            yield Entry(event=row)
        else:
            yield Entry(message=row, source=getattr(row, "source", None), mail=getattr(row, "mail", None))


def get_with_state(user: User, ticket_id: int) -> tuple[Ticket, list[object]]:
    """The ticket, and values that change whenever its page does. One query, since every poll makes it."""
    tickets = for_the_desk(access.visible_tickets(user).select_related("rating"))
    tickets = tickets.annotate(written=newest(written_by_others(user)), **_eventless(), **extensions.facts)
    ticket = get_object_or_404(tickets, pk=ticket_id)
    return ticket, [getattr(ticket, name) for name in ("seen", *_eventless())]


@cache
def _eventless() -> dict[str, Any]:
    """What can change on a ticket's page with no event on its timeline."""
    troubled = OutgoingMail.objects.filter(message__ticket=OuterRef("pk")).exclude(error="")
    following = Follower.objects.filter(issue=OuterRef("pk"), news="")
    watched = enumerate(extensions.watched)
    return {
        "troubled_mail": Names(troubled.values(name=F("state"))),
        "follower_count": RowCount(following.values("customer").distinct()),
        "linked_count": RowCount(following.exclude(ticket=None).values("pk")),
        **{f"count_{n}": RowCount(rows.order_by().values("pk")) for n, rows in watched},
    }
