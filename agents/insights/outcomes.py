"""What became of the tickets, overall, over time and by product, and what their customers thought."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, fields
from datetime import date

from django.db.models import Case, Count, Value, When

from agents.insights.endings import BY_PROOF, BY_THEIR_WORD, MEANINGS, Facts, Outcome, with_facts
from agents.insights.figures import Part, divide
from agents.insights.scope import Scope, midnight
from tickets.models import HandoffReason as Reason
from tickets.models import Party, Rating

_FACTS = [fact.name for fact in fields(Facts)]


@dataclass
class Tally:
    counts: Counter[Outcome] = field(default_factory=Counter)

    @property
    def total(self) -> int:
        return self.counts.total()

    @property
    def parts(self) -> list[Part]:
        return divide(self.counts, Outcome.choices, MEANINGS)


@dataclass
class Outcomes:
    over_time: dict[date, Tally]
    overall: Tally = field(default_factory=Tally)
    by_product: dict[tuple[str, int], Tally] = field(default_factory=lambda: defaultdict(Tally))
    reasons: Counter[Reason] = field(default_factory=Counter)
    rated: Counter[Outcome] = field(default_factory=Counter)
    rated_good: Counter[Outcome] = field(default_factory=Counter)
    alone: Counter[Outcome] = field(default_factory=Counter)  # These tickets needed no staff.
    had_by_ai: int = 0
    reopened_after_proof: int = 0
    silent_with_staff: int = 0

    @property
    def products(self) -> list[tuple[str, int, Tally]]:
        """Lists each product's name, id and tally, the busiest first."""
        rows = [(*product, tally) for product, tally in self.by_product.items()]
        return sorted(rows, key=lambda row: (-row[2].total, row[:2]))

    @property
    def shown(self) -> list[Part]:
        """The wide tables leave out an outcome that no ticket has."""
        return [part for part in self.overall.parts if part.count]

    @property
    def verified(self) -> Part:
        """The share is of all the tickets that the AI had, finished or not."""
        return Part(Outcome.VERIFIED, "Verified", self.overall.counts[Outcome.VERIFIED], self.had_by_ai)

    @property
    def with_no_staff(self) -> Part:
        ended = self.alone_by_proof + self.alone_by_word + self.alone_in_silence
        return Part("alone", "Ended with no staff", ended, self.had_by_ai)

    @property
    def alone_by_proof(self) -> int:
        return sum(self.alone[outcome] for outcome in BY_PROOF)

    @property
    def alone_by_word(self) -> int:
        return sum(self.alone[outcome] for outcome in BY_THEIR_WORD)

    @property
    def alone_in_silence(self) -> int:
        return self.alone[Outcome.SILENT]

    @property
    def handoff_reasons(self) -> list[Part]:
        ranked = sorted(self.reasons, key=lambda reason: (-self.reasons[reason], reason.label))
        return divide(self.reasons, [(reason, reason.label) for reason in ranked])

    @property
    def satisfaction(self) -> Part:
        return Part("good", "Rated good", self.rated_good.total(), self.rated.total())

    @property
    def satisfaction_by_outcome(self) -> list[Part]:
        rated = [each for each in Outcome if self.rated[each]]
        return [Part(each, each.label, self.rated_good[each], self.rated[each]) for each in rated]

    def add(
        self, facts: Facts, *, column: date, product: tuple[str, int], score: str | None, count: int
    ) -> None:
        outcome = facts.outcome
        for tally in (self.overall, self.over_time[column], self.by_product[product]):
            tally.counts[outcome] += count
        if facts.ending:
            self.had_by_ai += count
        if not facts.needed_staff:
            self.alone[outcome] += count
        if outcome == Outcome.HANDED_OFF:
            self.reasons[facts.reason] += count
        if outcome == Outcome.REOPENED and facts.reopened_from == Party.AI and facts.has_a_fix:
            self.reopened_after_proof += count
        if facts.is_silent and outcome != Outcome.SILENT:
            self.silent_with_staff += count
        if score:
            self.rated[outcome] += count
        if score == Rating.Score.GOOD:
            self.rated_good[outcome] += count


def count_outcomes(scope: Scope) -> Outcomes:
    """Makes one query, which groups the tickets that are alike in every fact."""
    columns = scope.columns()
    # Trunc is not used, because SQLite would call Python once for each ticket.
    starts = [When(created_at__gte=midnight(day), then=Value(place)) for place, day in enumerate(columns)]
    groups = (
        with_facts(scope.opened())
        .annotate(
            place=Case(*reversed(starts)), score=Case(When(rating__is_outdated=False, then="rating__score"))
        )
        .values_list("place", "product__name", "product", "score", *_FACTS)
        .annotate(Count("pk"))
    )
    outcomes = Outcomes(over_time={day: Tally() for day in columns})
    for place, name, product_id, score, *facts, count in groups:
        outcomes.add(
            Facts(*facts), column=columns[place], product=(name, product_id), score=score, count=count
        )
    return outcomes
