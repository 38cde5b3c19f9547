from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import IntegerField, OuterRef, Q, QuerySet, Subquery

from support.models import User
from tickets.models import UNFINISHED, Event, Handler, Status, Ticket

MOST_COUNTED = 999
# Status and handler follow from the flag, and let the queue's index find it.
AWAITS_APPROVAL = Q(status__in=UNFINISHED, handler=Handler.AI, awaits_approval=True)


@dataclass(frozen=True)
class Queue:
    label: str
    condition: Callable[[User], Q]
    when_empty: str
    ordering: tuple[str, ...] = ("-priority", "id")

    def of(self, tickets: QuerySet[Ticket], user: User) -> QuerySet[Ticket]:
        return tickets.filter(self.condition(user)).order_by(*self.ordering)


QUEUES = {
    "needs-person": Queue(
        "Needs a person",
        lambda user: Q(status=Status.OPEN, handler=Handler.HUMAN) | AWAITS_APPROVAL,
        "Nobody is waiting for the team. Hand-offs from the AI and customers' replies arrive here.",
    ),
    "approvals": Queue(
        "Approvals",
        lambda user: AWAITS_APPROVAL,
        "No action is waiting for approval. The AI asks here before it uses a high-risk tool.",
    ),
    "mine": Queue(
        "Mine",
        lambda user: Q(status__in=UNFINISHED, assignee=user),
        "Nothing is assigned to you. Take a ticket from “Needs a person”.",
    ),
    "unassigned": Queue(
        "Unassigned",
        lambda user: Q(status__in=UNFINISHED, handler=Handler.HUMAN, assignee=None),
        "Every ticket with the team has an owner. Look under “Mine” for yours.",
    ),
    "ai": Queue(
        "With the AI",
        lambda user: Q(status__in=UNFINISHED, handler=Handler.AI),
        "The AI has no tickets just now. New ones start here, and you can hand one back from its page.",
    ),
    "waiting": Queue(
        "Waiting",
        lambda user: Q(status=Status.WAITING, awaits_approval=False),
        "No ticket is waiting for its customer. One moves here when you or the AI reply.",
    ),
    "all": Queue(
        "All",
        lambda user: Q(),
        "There are no tickets yet. Customers open them in the portal, or you can open one for a caller.",
        ordering=("-id",),
    ),
}


def linked_to(issue: Ticket) -> Queue:
    return Queue(
        f"Linked to #{issue.pk}",
        lambda user: Q(pk__in=issue.followers.values("ticket")),
        "No ticket is linked to this one. Publish it as a known issue, and new ones that match are asked.",
    )


class RowCount(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


def with_sizes(user: User) -> list[tuple[str, str, str]]:
    """Each queue's key, label and size, from one query that stops counting at MOST_COUNTED."""
    counts = [
        RowCount(Ticket.objects.filter(queue.condition(user)).values("pk")[: MOST_COUNTED + 1])
        for queue in QUEUES.values()
    ]
    row = User.objects.values_list(*counts).get(pk=user.pk)
    return [
        (key, queue.label, f"{MOST_COUNTED}+" if count > MOST_COUNTED else str(count))
        for (key, queue), count in zip(QUEUES.items(), row, strict=True)
    ]


def with_seen(tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
    """Adds `seen`, for the actions. Read with the row, so it is never newer than what a page shows."""
    events = Event.objects.filter(ticket=OuterRef("pk")).order_by("-id")
    return tickets.annotate(seen=Subquery(events.values("id")[:1]))
