"""How long customers waited for their first answer."""

from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Count, Exists, F, OuterRef, Q, Window
from django.db.models.functions import RowNumber

from agents.insights.scope import Scope
from tickets.models import Message, Party

ANSWERERS = [Party.AI, Party.STAFF]


@dataclass(frozen=True)
class Wait:
    party: Party
    tickets: int
    median: timedelta
    ninetieth: timedelta


def first_answers(scope: Scope) -> list[Wait]:
    """Gives a wait for each party that answered. The database ranks them, and returns the ranks wanted."""
    answers = Message.objects.filter(internal=False, author_role__in=ANSWERERS)
    earlier = answers.filter(ticket=OuterRef("ticket"), pk__lt=OuterRef("pk"))
    ranked = answers.filter(~Exists(earlier), ticket__in=scope.opened()).annotate(
        wait=F("created_at") - F("ticket__created_at"),
        rank=Window(RowNumber(), partition_by="author_role", order_by="wait"),
        total=Window(Count("pk"), partition_by="author_role"),
    )
    # Integer division, in SQL as below: the two middle ranks, and the first with nine tenths at or under it.
    total = F("total")
    wanted = Q(rank=(total + 1) / 2) | Q(rank=(total + 2) / 2) | Q(rank=(9 * total + 9) / 10)
    rows = list(ranked.filter(wanted).order_by().values_list("author_role", "total", "rank", "wait"))
    totals = {role: count for role, count, _, _ in rows}
    waits = {(role, rank): wait for role, _, rank, wait in rows}
    return [
        Wait(
            party,
            tickets=count,
            median=(waits[party, (count + 1) // 2] + waits[party, (count + 2) // 2]) / 2,
            ninetieth=waits[party, (9 * count + 9) // 10],
        )
        for party in ANSWERERS
        if (count := totals.get(party))
    ]
