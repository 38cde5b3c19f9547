from collections.abc import Callable
from dataclasses import dataclass

from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.http import Http404, QueryDict

from support.models import User
from tickets import access, search
from tickets.expressions import Names
from tickets.models import UNFINISHED, Event, HandoffReason, Tag, Ticket
from tickets.models.tickets import (
    AWAITS_APPROVAL,
    NEEDS_A_PERSON,
    SPAM,
    UNASSIGNED,
    URGENT_FIRST,
    WAITS_FOR_CUSTOMER,
    WITH_THE_AI,
)


@dataclass(frozen=True)
class Queue:
    label: str
    condition: Callable[[int], Q]  # of the viewer's id
    when_empty: str
    ordering: tuple[str, ...] = URGENT_FIRST
    is_listed_when_empty: bool = True

    def of(self, tickets: QuerySet[Ticket], viewer_id: int) -> QuerySet[Ticket]:
        return tickets.filter(self.condition(viewer_id)).order_by(*self.ordering)


QUEUES = {
    "needs-person": Queue(
        "Needs a person",
        lambda _: NEEDS_A_PERSON,
        "Nobody is waiting for the team. Hand-offs from the AI and customers' replies arrive here.",
    ),
    "approvals": Queue(
        "Approvals",
        lambda _: AWAITS_APPROVAL,
        "No action is waiting for approval. The AI asks here before it uses a high-risk tool.",
    ),
    "mine": Queue(
        "Mine",
        lambda viewer_id: Q(status__in=UNFINISHED, assignee=viewer_id),
        "Nothing is assigned to you. Take a ticket from “Needs a person”.",
    ),
    "unassigned": Queue(
        "Unassigned",
        lambda _: UNASSIGNED,
        "Every ticket with the team has an owner. Look under “Mine” for yours.",
    ),
    "ai": Queue(
        "With the AI",
        lambda _: WITH_THE_AI,
        "The AI has no tickets just now. New ones start here, and you can hand one back from its page.",
    ),
    "waiting": Queue(
        "Waiting",
        lambda _: WAITS_FOR_CUSTOMER,
        "No ticket is waiting for its customer. One moves here when you or the AI reply.",
    ),
    "all": Queue(
        "All",
        lambda _: Q(),
        "There are no tickets yet. Customers open them in the portal, or you can open one for a caller.",
        ordering=("-id",),
    ),
    "spam": Queue(
        "Spam",
        lambda _: SPAM,
        "Nothing is marked as spam. What the AI or you set aside is kept here, and gets no answer.",
        ordering=("-id",),
        is_listed_when_empty=False,
    ),
}


def linked_to(issue: Ticket) -> Queue:
    return Queue(
        f"Linked to #{issue.pk}",
        lambda _: Q(pk__in=issue.followers.values("ticket")),
        "No ticket is linked to this one. Publish it as a known issue, and new ones that match are asked.",
    )


@dataclass(frozen=True)
class Listing:
    key: str
    queue: Queue
    words: str
    tag: str
    reason: HandoffReason | None
    tickets: QuerySet[Ticket]

    @property
    def is_filtered(self) -> bool:
        return bool(self.words or self.tag or self.reason)


def listing(query: QueryDict, user: User, issue_id: int | None = None) -> Listing:
    """The tickets that a queue's address shows, on all of its pages and in its order."""
    words, tag = query.get("q", "").strip(), query.get("tag", "").strip().lower()
    reason = query.get("handoff_reason", "")
    key = query.get("queue", "all" if words or tag or reason else "needs-person")
    if key not in QUEUES or reason not in ("", *HandoffReason.values):
        raise Http404
    queue = QUEUES[key]
    if issue_id is not None:
        key, queue = "", linked_to(access.get_ticket(user, issue_id))
    tickets = queue.of(access.visible_tickets(user), user.pk)
    if tag:
        tickets = tickets.filter(tags__name=tag)
    if reason:
        tickets = tickets.filter(handoff_reason=reason)
    found = search.matching(tickets, words, user=user)
    return Listing(key, queue, words, tag, HandoffReason(reason) if reason else None, found)


def for_the_desk(tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
    """Adds `tag_names`, and `seen` for the actions: read with the row, so never newer than the page."""
    return tickets.annotate(
        seen=newest(Event.objects.all()),
        tag_names=Names(Tag.objects.filter(ticket=OuterRef("pk")).values("name")),
    )


def newest(events: QuerySet[Event]) -> Subquery:
    """Selects the id of each ticket's last event among these."""
    return Subquery(events.filter(ticket=OuterRef("pk")).order_by("-id").values("id")[:1])
