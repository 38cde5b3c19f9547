"""The tickets that went to staff for lack of knowledge, as gaps."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Left

from agents.authoring.pages import latest_request
from agents.gaps.grouping import group
from agents.models import ArticleRequest, Escalation
from knowledge import embedding
from knowledge.models import Article
from support.database import release_database
from support.models import Product
from tickets.models import HandoffReason as Reason
from tickets.models import Message, Party, Ticket

LACK_OF_KNOWLEDGE = [
    Reason.NO_KNOWLEDGE,
    Reason.LOW_CONFIDENCE,
    Reason.UNGROUNDED,
    Reason.QUESTIONS_EXHAUSTED,
]
MOST_TICKETS = 500  # each is embedded while the admin waits, the first time that a process sees it
CHARACTERS_READ = 300  # a ticket says what is wrong at its start


@dataclass(frozen=True)
class Gap:
    typical: Ticket
    tickets: list[Any]  # solved ones first, since an article can be drafted from them

    @property
    def reasons(self) -> list[tuple[str, int]]:
        return Counter(Reason(ticket.lacked).label for ticket in self.tickets).most_common()


@dataclass(frozen=True)
class Survey:
    gaps: list[Gap]  # the largest first
    total: int
    read: int  # the newest of the total
    by_meaning: bool

    @property
    def answered(self) -> int:
        return self.read - sum(len(gap.tickets) for gap in self.gaps)


def survey(*, product: Product | None, since: datetime) -> Survey:
    endings = Escalation.objects.filter(reason__in=LACK_OF_KNOWLEDGE, created_at__gte=since)
    handed_off = Ticket.objects.filter(pk__in=endings.values("session__ticket"))
    if product:
        handed_off = handed_off.filter(product=product)
    written = Message.objects.filter(ticket=OuterRef("pk"), author_role=Party.CUSTOMER)
    ending = endings.filter(session__ticket=OuterRef("pk")).order_by("-id")
    published = ArticleRequest.objects.filter(
        ticket=OuterRef("pk"), article__in=Article.objects.retrievable()
    )
    tickets = handed_off.select_related("product").annotate(
        lacked=Subquery(ending.values("reason")[:1]),
        lacked_at=Subquery(ending.values("created_at")[:1]),
        answered_at=Subquery(published.values("article__updated_at")[:1]),
        opening=Subquery(written.values(start=Left("body", CHARACTERS_READ))[:1]),
        article_request=latest_request(),
    )
    newest, total = list(tickets.order_by("-id")[:MOST_TICKETS]), handed_off.count()

    release_database()  # the first call may download the model
    embedder = embedding.get_embedder() if newest else None
    by_product = defaultdict(list)
    for ticket in newest:
        by_product[ticket.product_id].append(ticket)
    gaps = [
        _gap(left)
        for its_tickets in by_product.values()
        for places in group([_text(ticket) for ticket in its_tickets], embedder)
        if (left := _unanswered([its_tickets[place] for place in places]))
    ]
    gaps.sort(key=lambda gap: (-len(gap.tickets), -gap.typical.pk))
    return Survey(gaps, total, read=len(newest), by_meaning=embedder is not None)


def _text(ticket: Any) -> str:
    return f"{ticket.subject}\n{ticket.opening or ''}"[:CHARACTERS_READ]


def _unanswered(tickets: list[Any]) -> list[Any]:
    """An article drafted from one answers the group. Tickets handed off since show that it falls short."""
    answered_at = max((ticket.answered_at for ticket in tickets if ticket.answered_at), default=None)
    return [ticket for ticket in tickets if answered_at is None or ticket.lacked_at > answered_at]


def _gap(tickets: list[Any]) -> Gap:
    return Gap(tickets[0], sorted(tickets, key=lambda ticket: (not ticket.resolved_by, -ticket.pk)))
