"""What every page of the desk shows: the queues' sizes, the team, the tags and the state of the mail."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Exists, QuerySet
from django.db.models.expressions import RawSQL
from django.utils.functional import SimpleLazyObject

from support.models import User
from support.prepared import prepared
from tickets import access
from tickets.desk import outages
from tickets.expressions import Names, RowCount
from tickets.models import IncomingMail, Poll
from tickets.models.outbox import UNDELIVERED
from tickets.queues import QUEUES

MOST_COUNTED = 999
MOST_TAGS_LISTED = 200
# Tag names are the whole team's vocabulary, and say nothing of which ticket has them.
# This jumps along the index from one name to the next. DISTINCT would read every ticket's tags.
TAGS_IN_USE = """
    WITH RECURSIVE hop (name) AS (
        SELECT MIN(name) FROM tickets_tag
        UNION ALL
        SELECT (SELECT MIN(name) FROM tickets_tag WHERE name > hop.name) FROM hop WHERE name IS NOT NULL
    )
    SELECT name FROM hop WHERE name IS NOT NULL LIMIT %s
"""


@dataclass(frozen=True)
class Overview:
    """`sizes` holds each queue's key, label and size."""

    sizes: list[tuple[str, str, str]]
    team: list[User]
    tags: list[str]
    held_mail: str
    undelivered_mail: str
    mail_is_failing: bool
    has_outage_tickets: bool


def overview(user: User) -> Overview:
    """Makes one query, which stops counting at MOST_COUNTED. No subquery is repeated for each member."""
    members = _team_with_overview(user.pk)
    found = vars(members[0])

    def size(key: str) -> str:
        return f"{MOST_COUNTED}+" if found[key] > MOST_COUNTED else str(found[key])

    return Overview(
        sizes=[
            (key, queue.label, size(key))
            for key, queue in QUEUES.items()
            if found[key] or queue.is_listed_when_empty
        ],
        team=members,
        tags=found["tags"],
        held_mail=size("held_mail"),
        undelivered_mail=size("undelivered_mail"),
        mail_is_failing=found["mail_is_failing"],
        has_outage_tickets=found["has_outage_tickets"],
    )


@prepared
def _team_with_overview(viewer_id: int) -> QuerySet[User]:
    viewer = access.Principal(viewer_id, on_team=True)
    tickets = access.visible_tickets(viewer)
    counted: dict[str, QuerySet[Any]] = {
        "held_mail": access.visible_incoming_mail(viewer).filter(state=IncomingMail.State.HELD),
        "undelivered_mail": access.visible_outgoing_mail(viewer).filter(UNDELIVERED),
        # Each queue keeps its order, or PostgreSQL may scan from the table's start, through finished tickets.
        **{key: queue.of(tickets, viewer_id) for key, queue in QUEUES.items()},
    }
    return User.objects.team().annotate(
        tags=Names(RawSQL(TAGS_IN_USE, [MOST_TAGS_LISTED])),
        mail_is_failing=Exists(Poll.objects.failing()),
        has_outage_tickets=Exists(tickets.filter(outages.HANDED_OFF)),
        **{key: RowCount(rows.values("pk")[: MOST_COUNTED + 1]) for key, rows in counted.items()},
    )


def sidebar_for(user: User) -> dict[str, Any]:
    """The values are lazy, so that a poll that finds no news on a ticket counts nothing."""
    found: Any = SimpleLazyObject(lambda: overview(user))
    return {
        "overview": found,
        "queues": SimpleLazyObject(lambda: found.sizes),
        "team": SimpleLazyObject(lambda: found.team),
    }
