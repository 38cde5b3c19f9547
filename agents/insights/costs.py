"""Tokens, and what they cost at the prices set in Admin."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery, Sum

from agents.insights.scope import Scope
from agents.models import ModelCall
from policies.models import ModelPrice
from policies.models.prices import TOKEN_KINDS


@dataclass
class Usage:
    model: str = ""
    calls: int = 0
    tokens: Counter[str] = field(default_factory=Counter)
    dollars: Decimal = Decimal(0)
    unpriced_tokens: int = 0  # `dollars` leaves these out.

    @property
    def all_tokens(self) -> int:
        return self.tokens.total()

    @property
    def tokens_by_kind(self) -> list[int]:
        return [self.tokens[kind] for kind in TOKEN_KINDS]

    def add(self, calls: int, tokens: dict[str, int], price: ModelPrice | None) -> None:
        self.calls += calls
        self.tokens.update(tokens)
        if price:
            self.dollars += price.cost(**tokens)
        else:
            self.unpriced_tokens += sum(tokens.values())


@dataclass(frozen=True)
class Bill:
    models: list[Usage]
    total: Usage
    served: int  # This many tickets or chats used tokens.

    @property
    def tokens_each(self) -> int:
        return round(self.total.all_tokens / self.served) if self.served else 0

    @property
    def unpriced(self) -> list[str]:
        return [usage.model for usage in self.models if usage.unpriced_tokens]


def ticket_bill(scope: Scope) -> Bill:
    return _bill(ModelCall.objects.filter(scope.tickets("session__ticket")), each="session__ticket")


def dismissed_bill(scope: Scope) -> Bill:
    return _bill(ModelCall.objects.filter(scope.dismissed("session__ticket")), each="session__ticket")


def ask_bill(scope: Scope) -> Bill:
    return _bill(ModelCall.objects.filter(session__in=scope.chats().values("session")), each="session")


def _bill(calls: QuerySet[ModelCall], *, each: str) -> Bill:
    in_force = ModelPrice.objects.filter(
        Q(starts_at=None) | Q(starts_at__lte=OuterRef("created_at")), model=OuterRef("model")
    ).order_by(F("starts_at").desc(nulls_last=True))
    groups = (
        calls.annotate(price=Subquery(in_force.values("pk")[:1]))
        .values_list("model", "price")
        .annotate(Count("pk"), *(Sum(f"{kind}_tokens") for kind in TOKEN_KINDS))
        .order_by("model")
    )
    prices = ModelPrice.objects.in_bulk()
    models: dict[str, Usage] = {}
    total = Usage()
    for model, price, count, *tokens in groups:
        for usage in (total, models.setdefault(model, Usage(model))):
            usage.add(count, dict(zip(TOKEN_KINDS, tokens, strict=True)), prices.get(price))
    # Only those that used tokens count, or an outage or the local reasoner would make each look cheaper.
    served = calls.filter(budget_tokens__gt=0).values(each).distinct().count()
    return Bill(list(models.values()), total, served)
