from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import Exists, Func, IntegerField, OuterRef, Q, QuerySet, Subquery, TextField
from django.db.models.expressions import RawSQL
from django.http import Http404, QueryDict

from support.models import User
from tickets import access, search
from tickets.models import UNFINISHED, Event, IncomingMail, Poll, Tag, Ticket
from tickets.models.tickets import (
    AWAITS_APPROVAL,
    NEEDS_A_PERSON,
    UNASSIGNED,
    URGENT_FIRST,
    WAITS_FOR_CUSTOMER,
    WITH_THE_AI,
)

MOST_COUNTED = 999
MOST_TAGS_LISTED = 200
# Hops along the index from one name to the next, where DISTINCT would read every ticket's tags.
TAGS_IN_USE = """
    WITH RECURSIVE hop (name) AS (
        SELECT MIN(name) FROM tickets_tag
        UNION ALL
        SELECT (SELECT MIN(name) FROM tickets_tag WHERE name > hop.name) FROM hop WHERE name IS NOT NULL
    )
    SELECT name FROM hop WHERE name IS NOT NULL LIMIT %s
"""


@dataclass(frozen=True)
class Queue:
    label: str
    condition: Callable[[User], Q]
    when_empty: str
    ordering: tuple[str, ...] = URGENT_FIRST

    def of(self, tickets: QuerySet[Ticket], user: User) -> QuerySet[Ticket]:
        return tickets.filter(self.condition(user)).order_by(*self.ordering)


QUEUES = {
    "needs-person": Queue(
        "Needs a person",
        lambda user: NEEDS_A_PERSON,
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
        lambda user: UNASSIGNED,
        "Every ticket with the team has an owner. Look under “Mine” for yours.",
    ),
    "ai": Queue(
        "With the AI",
        lambda user: WITH_THE_AI,
        "The AI has no tickets just now. New ones start here, and you can hand one back from its page.",
    ),
    "waiting": Queue(
        "Waiting",
        lambda user: WAITS_FOR_CUSTOMER,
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


@dataclass(frozen=True)
class Listing:
    key: str
    queue: Queue
    words: str
    tag: str
    tickets: QuerySet[Ticket]


def listing(query: QueryDict, user: User, issue_id: int | None = None) -> Listing:
    """The tickets that a queue's address shows, on all of its pages and in its order."""
    words, tag = query.get("q", "").strip(), query.get("tag", "").strip().lower()
    key = query.get("queue", "all" if words or tag else "needs-person")
    if key not in QUEUES:
        raise Http404
    queue = QUEUES[key]
    if issue_id is not None:
        key, queue = "", linked_to(access.get_ticket(user, issue_id))
    tickets = queue.of(access.visible_tickets(user), user)
    if tag:
        tickets = tickets.filter(tags__name=tag)
    return Listing(key, queue, words, tag, search.matching(tickets, words, user=user))


class RowCount(Subquery):
    template = "(SELECT COUNT(*) FROM (%(subquery)s) counted)"
    output_field = IntegerField()


class Names(Func):
    """A subquery's `name` column as a sorted list. Unlike a prefetch, it costs no query of its own."""

    template = "(SELECT %(function)s(name, ',') FROM %(expressions)s named)"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, function="STRING_AGG")

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        return self.as_sql(compiler, connection, function="GROUP_CONCAT")

    def get_db_converters(self, connection: Any) -> list[Callable[..., Any]]:
        return [lambda names, *_: self.split(names)]

    @staticmethod
    def split(names: str | None) -> list[str]:
        return sorted(names.split(",")) if names else []


@dataclass(frozen=True)
class Overview:
    """What every page of the desk needs. `sizes` holds each queue's key, label and size."""

    sizes: list[tuple[str, str, str]]
    team: list[User]
    tags: list[str]
    held_mail: str
    mail_is_failing: bool


def overview(user: User) -> Overview:
    """One query, which stops counting at MOST_COUNTED. Each subquery runs once, however large the team."""
    members = list(User.objects.raw(*_overview_sql(user, MOST_COUNTED + 1)))
    found = vars(members[0])

    def size(key: str) -> str:
        return f"{MOST_COUNTED}+" if found[key] > MOST_COUNTED else str(found[key])

    return Overview(
        sizes=[(key, queue.label, size(key)) for key, queue in QUEUES.items()],
        team=members,
        tags=Names.split(found["tags"]),
        held_mail=size("held_mail"),
        mail_is_failing=bool(found["mail_is_failing"]),
    )


@lru_cache(maxsize=1000)
def _overview_sql(user: User, limit: int) -> tuple[str, tuple[Any, ...]]:
    """Kept, because Django takes longer to write this query than the database does to answer it."""
    counted: dict[str, QuerySet[Any]] = {
        "held_mail": IncomingMail.objects.filter(state=IncomingMail.State.HELD),
        # In order, or PostgreSQL may read the table from its start, where the finished tickets are.
        **{key: queue.of(Ticket.objects.all(), user) for key, queue in QUEUES.items()},
    }
    team = User.objects.team().annotate(
        tags=Names(RawSQL(TAGS_IN_USE, [MOST_TAGS_LISTED])),
        mail_is_failing=Exists(Poll.objects.failing()),
        **{key: RowCount(rows.values("pk")[:limit]) for key, rows in counted.items()},
    )
    return team.query.sql_with_params()


def for_the_desk(tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
    """Adds `tag_names`, and `seen` for the actions: read with the row, so never newer than the page."""
    return tickets.annotate(
        seen=newest(Event.objects.all()),
        tag_names=Names(Tag.objects.filter(ticket=OuterRef("pk")).values("name")),
    )


def newest(events: QuerySet[Event]) -> Subquery:
    """The id of each ticket's last one."""
    return Subquery(events.filter(ticket=OuterRef("pk")).order_by("-id").values("id")[:1])
