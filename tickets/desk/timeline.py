from collections.abc import Iterator, Sequence
from functools import cache
from heapq import merge
from operator import attrgetter
from typing import Any, NamedTuple

from django.db.models import F, FilteredRelation, OuterRef, Q, QuerySet
from django.http import Http404

from support.models import User
from support.prepared import prepared, with_related
from tickets import access, extensions
from tickets.actions.staff import overtaking
from tickets.expressions import Names, RowCount
from tickets.models import Event, Follower, IncomingMail, Message, OutgoingMail, Ticket
from tickets.queues import for_the_desk, newest
from tickets.thread import Bubble, bubbles

# Each of these events comes with a message, so the timeline shows only the message.
SHOWN_AS_MESSAGES = (Event.Kind.OPENED, Event.Kind.CUSTOMER_WROTE, Event.Kind.REPLIED, Event.Kind.NOTED)


class Entry(NamedTuple):
    """An event, or a message with the mail that brought it and the one that did not go out."""

    event: Event | None = None
    message: Bubble | None = None
    source: IncomingMail | None = None
    troubled: OutgoingMail | None = None
    translation: str = ""


def entries(user: User, ticket: Ticket) -> Iterator[Entry]:
    """Messages, notes and events, oldest first. Nothing is read until they are asked for."""
    access.require_team(user)
    messages = _messages(ticket.pk, user.pk)
    shown = bubbles(ticket, messages, customer_name=str(ticket.requester), staff_name=str)
    rows: list[Sequence[Message | Event]] = [messages, _events(ticket.pk)]
    for row in merge(*rows, key=attrgetter("created_at")):
        if isinstance(row, Event):
            yield Entry(event=row)
        else:
            source, troubled = getattr(row, "source", None), getattr(row, "troubled", None)
            yield Entry(None, next(shown), source, troubled, row.translation)


def get_with_state(user: User, ticket_id: int) -> tuple[Ticket, list[object]]:
    """The ticket, and values that change whenever its page does. One query, since every poll makes it."""
    access.require_team(user)
    ticket = _ticket.first(ticket_id, user.pk)
    if ticket is None:
        raise Http404
    return ticket, [getattr(ticket, name) for name in ("seen", *_silent_changes())]


@prepared
def _ticket(ticket_id: int, viewer_id: int) -> QuerySet[Ticket]:
    tickets = access.visible_tickets(access.Principal(viewer_id, on_team=True)).filter(pk=ticket_id)
    added = {"written": newest(overtaking(viewer_id)), **_silent_changes(), **extensions.annotations()}
    return with_related(for_the_desk(tickets).annotate(**added), *access.SHOWN_WITH_A_TICKET, "rating")


@prepared
def _messages(ticket_id: int, viewer_id: int) -> QuerySet[Message]:
    messages = access.visible_messages(access.Principal(viewer_id, on_team=True)).filter(ticket=ticket_id)
    messages = messages.annotate(troubled=FilteredRelation("mail", condition=~Q(mail__error="")))
    return with_related(messages, "author", "troubled", "source")


@prepared
def _events(ticket_id: int) -> QuerySet[Event]:
    return with_related(Event.objects.filter(ticket=ticket_id).exclude(kind__in=SHOWN_AS_MESSAGES), "actor")


@cache
def _silent_changes() -> dict[str, Any]:
    """What can change on a ticket's page with no event on its timeline."""
    troubled = OutgoingMail.objects.filter(message__ticket=OuterRef("pk")).exclude(error="")
    following = Follower.objects.filter(issue=OuterRef("pk"), news="")
    watched = enumerate(rows for each in extensions.installed() for rows in each.watched_rows)
    return {
        "troubled_mail": Names(troubled.values(name=F("state"))),
        "follower_count": RowCount(following.values("customer").distinct()),
        "linked_count": RowCount(following.exclude(ticket=None).values("pk")),
        **{f"count_{n}": RowCount(rows.order_by().values("pk")) for n, rows in watched},
    }
