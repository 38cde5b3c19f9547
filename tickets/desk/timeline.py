from collections.abc import Iterator
from heapq import merge

from django.db.models import OuterRef
from django.shortcuts import get_object_or_404

from support.models import User
from tickets import access, extensions
from tickets.actions.staff import written_by_others
from tickets.models import Event, Follower, Message, OutgoingMail, Ticket
from tickets.queues import RowCount, for_the_desk, newest

# Each of these comes with a message, which says it better.
TOLD_BY_A_MESSAGE = (Event.Kind.OPENED, Event.Kind.CUSTOMER_WROTE, Event.Kind.REPLIED, Event.Kind.NOTED)


def entries(ticket: Ticket) -> Iterator[Message | Event]:
    """Messages, notes and events, oldest first. Nothing is read until they are asked for."""
    messages = ticket.messages.select_related("author", "mail", "source").prefetch_related("attachments")
    events = ticket.events.exclude(kind__in=TOLD_BY_A_MESSAGE).select_related("actor")
    rows: list[list[Message | Event]] = [list(messages), list(events)]
    yield from merge(*rows, key=lambda entry: entry.created_at)


def get_with_state(user: User, ticket_id: int) -> tuple[Ticket, list[int]]:
    """The ticket, and numbers that change whenever its page does. One query, since every poll makes it."""
    troubled = OutgoingMail.objects.filter(message__ticket=OuterRef("pk")).exclude(error="")
    eventless = [*(troubled.filter(state=state) for state in OutgoingMail.State), *extensions.watched]
    counts = {f"count_{n}": RowCount(rows.order_by().values("pk")) for n, rows in enumerate(eventless)}
    following = Follower.objects.filter(issue=OuterRef("pk"), news="")
    counts["follower_count"] = RowCount(following.values("customer").distinct())
    counts["linked_count"] = RowCount(following.exclude(ticket=None).values("pk"))
    tickets = for_the_desk(access.visible_tickets(user).select_related("rating"))
    tickets = tickets.annotate(written=newest(written_by_others(user)), **counts, **extensions.facts)
    ticket = get_object_or_404(tickets, pk=ticket_id)
    return ticket, [getattr(ticket, name) for name in ("seen", *counts)]
