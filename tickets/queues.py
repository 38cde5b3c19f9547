from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from support.models import User
from tickets.models import UNFINISHED, Handler, Status, Ticket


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
        lambda user: Q(status=Status.OPEN, handler=Handler.HUMAN),
        "Nobody is waiting for the team. Hand-offs from the AI and customers' replies arrive here.",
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
        lambda user: Q(status=Status.WAITING),
        "No ticket is waiting for its customer. One moves here when you or the AI reply.",
    ),
    "all": Queue(
        "All",
        lambda user: Q(),
        "There are no tickets yet. Customers open them in the portal, or you can open one for a caller.",
        ordering=("-id",),
    ),
}
