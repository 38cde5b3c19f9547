"""A run's figures, as `evaluate` gives them, beside those of the run before."""

from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from agents.evaluation import report
from agents.evaluation.cases import Case
from agents.evaluation.run import Outcome
from agents.models import CaseRun, SavedCase
from knowledge.former_keys import FormerKeys


@dataclass(frozen=True)
class Scored:
    """A run is scored against each case's current article, so correcting a case corrects every run."""

    run: CaseRun
    outcomes: dict[int, Outcome]  # The keys are the cases' ids.
    models: list[str]
    figures: dict[str, Any]

    @property
    def judged(self) -> dict[int, Outcome]:
        return {case: outcome for case, outcome in self.outcomes.items() if not outcome.failure}


@dataclass(frozen=True)
class Change:
    now: Outcome
    before: Outcome | None = None


@dataclass(frozen=True)
class Comparison:
    now: Scored
    before: Scored | None

    @property
    def has_same_cases(self) -> bool:
        return self.before is not None and self.before.judged.keys() == self.now.judged.keys()

    @property
    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for name, label in (report.LABELS | {"proceed_precision": "Right when it proceeded"}).items():
            now, before = self.now.figures[name], self.before.figures[name] if self.before else None
            is_comparable = self.has_same_cases and now is not None and before is not None
            change = f"{(now - before) * 100:+.1f} points" if is_comparable and now != before else ""
            shown = {"now": report.percent(now), "before": report.percent(before)}
            rows.append({"label": label, "change": change, **shown})
        return rows

    @property
    def better(self) -> list[Change]:
        return self._moved(1)

    @property
    def worse(self) -> list[Change]:
        return self._moved(-1)

    @property
    def misses(self) -> list[Change]:
        return [Change(self.now.outcomes[miss["line"]]) for miss in self.now.figures["misses"]]

    def _moved(self, direction: int) -> list[Change]:
        earlier = self.before.judged if self.before else {}
        return [
            Change(outcome, earlier[case])
            for case, outcome in self.now.judged.items()
            if case in earlier and (merit(outcome) - merit(earlier[case])) * direction > 0
        ]


def compare(run: CaseRun) -> Comparison:
    before = finished_runs(run.product_id).filter(pk__lt=run.pk).last()
    usable = SavedCase.objects.filter(product=run.product_id).usable()
    cases = {case.pk: Case(case.pk, case.text, case.right_key or None) for case in usable}
    keys = FormerKeys(run.product_id)
    return Comparison(_score(run, cases, keys), _score(before, cases, keys) if before else None)


def finished_runs(product_id: int) -> QuerySet[CaseRun]:
    """A run has finished if it reached its last case."""
    return CaseRun.objects.filter(product=product_id, ended_at__isnull=False, stopped_because="")


def merit(outcome: Outcome) -> int:
    """Proceeding is the best when it is right, and the worst when it is wrong."""
    if outcome.decision == "proceed":
        return 3 if outcome.is_right else 0
    if outcome.case.expected:
        return 2 if outcome.is_right else 1
    return 2 if outcome.decision == "escalate" else 1


def _score(run: CaseRun, cases: dict[int, Case], keys: FormerKeys) -> Scored:
    results = [result for result in run.results.exclude(decision="") if result.case_id in cases]
    outcomes = {
        result.case_id: Outcome(
            cases[result.case_id],
            result.decision,
            keys.key_now(result.cited, at=result.judged_at) or None,
            [keys.key_now(key, at=result.judged_at) for key in result.retrieved],
            result.failure,
        )
        for result in results
    }
    models = sorted({result.model for result in results if result.model})
    return Scored(run, outcomes, models, report.figures(list(outcomes.values())))
