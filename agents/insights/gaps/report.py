"""Groups the tickets that went to staff for lack of knowledge into gaps."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import CharField, Count, Exists, OuterRef, Q, QuerySet, Subquery, TextChoices, Value
from django.db.models.fields.json import KT
from django.db.models.functions import Coalesce, Left, NullIf

from agents.authoring.actions import latest_request
from agents.diagnosis.after_resolution.meaning import Meaning
from agents.diagnosis.decision import Decision
from agents.insights.gaps import coverage
from agents.insights.gaps.clusters import CHARACTERS_EMBEDDED, group
from agents.models import Diagnosis, Escalation
from knowledge import embedding
from knowledge.models import Article
from support.database import release_database
from support.models import Product, User
from tickets import access
from tickets.models import Event, Message, Party, Ticket
from tickets.models import HandoffReason as Reason

LACK_OF_KNOWLEDGE = [
    Reason.NO_KNOWLEDGE,
    Reason.LOW_CONFIDENCE,
    Reason.UNGROUNDED,
    Reason.QUESTIONS_EXHAUSTED,
]
# After one of these, a ticket's opening may be a greeting, or about a problem that the AI could answer.
PAST_THE_OPENING = [Decision.TALK, Decision.PROCEED, Meaning.SOMETHING_NEW]
MOST_TICKETS = 500  # Each is embedded while the admin waits, the first time that a process sees it.


class State(TextChoices):
    OPEN = "open"
    ANSWERED = "answered", "Answered now"
    DISMISSED = "dismissed"


@dataclass(frozen=True)
class Gap:
    typical: Ticket
    tickets: list[Any]  # Solved ones come first, since an article can be drafted from them.

    @property
    def reasons(self) -> list[tuple[str, int]]:
        return Counter(Reason(ticket.lacked).label for ticket in self.tickets).most_common()

    @property
    def as_posted(self) -> str:
        """A gap's buttons post the newest event that the page knows of, and the tickets: `90:4,7`."""
        seen = max(ticket.seen for ticket in self.tickets)
        return f"{seen}:{','.join(str(ticket.pk) for ticket in self.tickets)}"


@dataclass(frozen=True)
class Survey:
    gaps: list[Gap]  # The largest comes first.
    total: int
    read: int  # Only this many of the newest were read.
    answered: int  # An article answers this many of those that were read.
    dismissed: int
    by_meaning: bool


def lacking_knowledge(user: User) -> QuerySet[Any]:
    """Annotates each ticket with its last such hand-off, and whether it has been dismissed since."""
    endings = Escalation.objects.filter(reason__in=LACK_OF_KNOWLEDGE)
    ending = endings.filter(session__ticket=OuterRef("pk")).order_by("-id")
    restored = Event.objects.filter(
        ticket=OuterRef("ticket"), kind=Event.Kind.GAP_RESTORED, pk__gt=OuterRef("pk")
    )
    return (
        Ticket.objects.filter(
            access.ticket_filter(user), pk__in=endings.values("session__ticket"), is_spam=False
        )
        .annotate(lacked=Subquery(ending.values("reason")[:1]))
        .annotate(lacked_at=Subquery(ending.values("created_at")[:1]))
        .annotate(is_dismissed=Exists(_dismissals().filter(~Exists(restored))))
    )


def survey(user: User, *, product: Product | None, since: datetime, state: str = State.OPEN) -> Survey:
    dismissed = state == State.DISMISSED
    handed_off = lacking_knowledge(user).filter(lacked_at__gte=since)
    if product:
        handed_off = handed_off.filter(product=product)
    counts = handed_off.aggregate(
        total=Count("pk", filter=Q(is_dismissed=dismissed)),
        dismissed=Count("pk", filter=Q(is_dismissed=True)),
    )
    newest = list(_as_shown(handed_off.filter(is_dismissed=dismissed)).order_by("-id")[:MOST_TICKETS])

    release_database()  # The first call may download the model.
    embedder = embedding.get_embedder() if newest else None
    by_product = defaultdict(list)
    for ticket in newest:
        by_product[ticket.product_id].append(ticket)
    gaps = []
    answers: dict[int, Article] = {}
    for product_id, tickets in by_product.items():
        if tickets[0].has_articles and not dismissed:
            answers |= coverage.answered(product_id, tickets, embedder)
        for ticket in tickets:
            ticket.answer = answers.get(ticket.pk)
        tickets = [ticket for ticket in tickets if bool(ticket.answer) == (state == State.ANSWERED)]
        groups = group([_text(ticket) for ticket in tickets], embedder)
        gaps += [_gap([tickets[place] for place in places]) for places in groups]
    gaps.sort(key=lambda gap: (-len(gap.tickets), -gap.typical.pk))
    return Survey(gaps, read=len(newest), answered=len(answers), by_meaning=embedder is not None, **counts)


def _dismissals() -> QuerySet[Event]:
    return Event.objects.filter(
        ticket=OuterRef("pk"), kind=Event.Kind.GAP_DISMISSED, created_at__gte=OuterRef("lacked_at")
    ).order_by("-id")


def _as_shown(tickets: QuerySet[Any]) -> QuerySet[Any]:
    written = Message.objects.filter(ticket=OuterRef("pk"), author_role=Party.CUSTOMER)
    actor = Coalesce(NullIf("actor__name", Value("")), "actor__email", output_field=CharField())
    return tickets.select_related("product").annotate(
        opening=Subquery(written.values(start=Left("body", CHARACTERS_EMBEDDED))[:1]),
        later_problem=_later_problem(),
        article_request=latest_request(),
        has_articles=Exists(Article.objects.retrievable().filter(product=OuterRef("product"))),
        seen=Subquery(Event.objects.filter(ticket=OuterRef("pk")).order_by("-id").values("pk")[:1]),
        dismissed_by=Subquery(_dismissals().values(name=actor)[:1]),
        dismissed_at=Subquery(_dismissals().values("created_at")[:1]),
    )


def _later_problem() -> Subquery:
    """What the AI lacked knowledge of, in the hand-off's words, if the ticket's opening may not say it."""
    earlier = Diagnosis.objects.filter(
        session__ticket=OuterRef("session__ticket"),
        decision__in=PAST_THE_OPENING,
        created_at__lte=OuterRef("created_at"),
    )
    ending = Escalation.objects.filter(session__ticket=OuterRef("pk"), created_at=OuterRef("lacked_at"))
    return Subquery(ending.filter(Exists(earlier)).values(problem=KT("summary__problem"))[:1])


def _text(ticket: Any) -> str:
    return (ticket.later_problem or f"{ticket.subject}\n{ticket.opening or ''}")[:CHARACTERS_EMBEDDED]


def _gap(tickets: list[Any]) -> Gap:
    return Gap(tickets[0], sorted(tickets, key=lambda ticket: (not ticket.resolved_by, -ticket.pk)))
