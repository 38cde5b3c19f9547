"""Reads the marks, cases and tickets that one policy would rule, as one model judged them."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.conf import settings
from django.db.models import Exists, OuterRef, Q, QuerySet

from agents.diagnosis.decision import INTERIM, could_proceed
from agents.evaluation.calibration.curve import Example, Guess
from agents.models import CaseResult, Diagnosis, Mark, ModelCall, SavedCase
from agents.models.domains import READER
from knowledge.former_keys import FormerKeys
from policies.models import ConfidencePolicy, ModelSettings
from support.models import Product, User
from tickets import access

MOST_MARKS = 5000
RECENT_TICKETS = 500


@dataclass(frozen=True)
class Scope:
    product_id: int | None = None
    category_id: int | None = None
    viewer: User | access.Principal = access.ANY_STAFF

    def tickets(self, path: str) -> Q:
        return (
            self.rows(path) & access.on_visible_tickets(self.viewer, path) & Q(**{f"{path}__is_spam": False})
        )

    def rows(self, path: str = "") -> Q:
        """Matches a ticket or case at `path` that falls under this scope's policy, and no narrower one."""
        prefix = path and f"{path}__"
        if self.category_id:
            return Q(**{f"{prefix}category": self.category_id})
        apart = ConfidencePolicy.objects.exclude(category=None).values("category")
        products = [self.product_id] if self.product_id else products_without_a_policy()
        return Q(**{f"{prefix}product__in": products}) & ~Q(**{f"{prefix}category__in": apart})


@dataclass(frozen=True)
class Evidence:
    tickets: list[Example]
    cases: list[Example]
    other_models: list[str]  # Their evidence is left out.
    cases_not_run: int
    broken_cases: QuerySet[SavedCase]  # These are left out too.


def products_without_a_policy() -> QuerySet[Product]:
    return Product.objects.exclude(
        Exists(ConfidencePolicy.objects.filter(product=OuterRef("pk"), category=None))
    )


def model_in_use() -> str:
    """Names the model as a diagnosis does. The provider may answer an alias with the dated id behind it."""
    if settings.REASONER == "local":
        return "local"
    name = ModelSettings.current().model
    calls = ModelCall.objects.filter(failure="", model__startswith=name)
    latest = calls.filter(model__regex=rf"^{re.escape(name)}(-[0-9]{{8}})?$").last()
    return latest.model if latest else name


def gather(scope: Scope, model: str) -> Evidence:
    marks = Mark.objects.filter(scope.tickets("diagnosis__session__ticket"))
    results = CaseResult.objects.filter(scope.rows("case"), failure="").exclude(model="")
    cases = SavedCase.objects.filter(scope.rows())
    models = {
        *marks.order_by().values_list("diagnosis__model", flat=True).distinct(),
        *results.order_by().values_list("model", flat=True).distinct(),
    }
    return Evidence(
        tickets=_tickets(marks.filter(diagnosis__model=model)),
        cases=_cases(results.filter(model=model), cases.usable()),
        other_models=sorted(models - {model}),
        cases_not_run=cases.usable().exclude(results__model=model).count(),
        broken_cases=cases.broken(),
    )


def first_diagnoses(scope: Scope, model: str) -> list[Diagnosis]:
    """Returns the first diagnosis of each recent ticket, marked or not, newest first."""
    by_model = (
        Diagnosis.objects.filter(model=model).exclude(decision__in=INTERIM).exclude(session__agent=READER)
    )
    earlier = by_model.filter(session__ticket=OuterRef("session__ticket"), pk__lt=OuterRef("pk"))
    first = by_model.filter(scope.tickets("session__ticket"), ~Exists(earlier))
    shown = first.select_related("session__ticket", "mark").order_by("-id")
    return list(shown[:RECENT_TICKETS])


def _tickets(marks: QuerySet[Mark]) -> list[Example]:
    newest = marks.order_by("-diagnosis_id").values_list(
        *["diagnosis__session__ticket", "verdict", "diagnosis__confidence"],
        *["diagnosis__citations", "diagnosis__grounding_faults"],
    )
    guesses: dict[int, list[Guess]] = defaultdict(list)
    for ticket_id, verdict, confidence, citations, errors in list(newest[:MOST_MARKS])[::-1]:
        guess = Guess(confidence, verdict == Mark.Verdict.RIGHT)
        guesses[ticket_id] += [guess] if could_proceed(citations, errors) else []
    return list(guesses.values())


def _cases(results: QuerySet[CaseResult], cases: QuerySet[Any]) -> list[Example]:
    """Scores each case's latest result against what it expects now. A text saved twice counts once."""
    later = results.filter(case=OuterRef("case"), pk__gt=OuterRef("pk"))
    by_text: dict[tuple[int, str], Example] = {}
    right_keys, keys_of = dict(cases.values_list("pk", "right_key")), cache(FormerKeys)
    for result in results.filter(~Exists(later)).select_related("case"):
        case = result.case
        if case.pk not in right_keys:
            continue
        cited = keys_of(case.product_id).key_now(result.cited, at=result.judged_at)
        guess = Guess(result.confidence, is_right=bool(cited) and cited == right_keys[case.pk])
        by_text[case.product_id, " ".join(case.text.casefold().split())] = [guess] if result.grounded else []
    return list(by_text.values())
