"""What became of each problem that the AI worked on, and whether those with proof stayed away."""

from collections import Counter
from dataclasses import dataclass, field

from django.db import models
from django.db.models import Case, Count, Exists, F, OuterRef, Q, Value, When

from agents.insights.figures import Part, divide
from agents.insights.scope import Scope
from agents.models import Phase, Problem, ProblemKind, Session, Watch
from agents.models.domains import DIAGNOSIS
from agents.models.problems import FINAL_PHASES, WITH_PROOF
from tickets.actions.reopening import WITH_SOMETHING_NEW
from tickets.models import Event, Party

OPEN, UNIDENTIFIED = "open", "unidentified"
KINDS = [ProblemKind.QUESTION, ProblemKind.FAULT, UNIDENTIFIED]
OUTCOMES = [*((phase, phase.label) for phase in FINAL_PHASES), (OPEN, "Still open")]
# A problem is stored as a fault until a confident diagnosis says what it is.
KIND = Case(When(diagnosis=None, problem_type="", then=Value(UNIDENTIFIED)), default=F("kind"))


class Sequel(models.TextChoices):
    HELD = "held"
    RELAPSED = "relapsed"
    DISPUTED = "disputed"
    NOT_CHECKED = "not_checked", "Not checked"


MEANINGS = {
    Sequel.HELD: "The check passed again, an hour or more later.",
    Sequel.RELAPSED: "The check failed again, twice.",
    Sequel.DISPUTED: "The customer's reply reopened the ticket, which stops the checks.",
    Sequel.NOT_CHECKED: "It is too early, the product does not watch, or the check could not tell.",
}

Table = list[tuple[Part, ...]]  # A row has a part for each column, and each column is a whole.


@dataclass
class Problems:
    by_kind: dict[str, Counter[str]] = field(default_factory=lambda: {kind: Counter() for kind in KINDS})
    by_proof: dict[str, Counter[str]] = field(default_factory=lambda: {key: Counter() for key in WITH_PROOF})

    @property
    def outcomes(self) -> Table:
        return _table([divide(counts, OUTCOMES) for counts in self.by_kind.values()])

    @property
    def sequels(self) -> Table:
        return _table([divide(counts, Sequel.choices, MEANINGS) for counts in self.by_proof.values()])


def count_problems(scope: Scope) -> Problems:
    groups = (
        Problem.objects.filter(scope.tickets("session__ticket"), session__agent=DIAGNOSIS)
        .exclude(Q(phase=Phase.HANDED_OFF) & _was_handed_back())
        .annotate(known_kind=KIND, sequel=_sequel())
        .values_list("known_kind", "phase", "sequel")
        .annotate(Count("pk"))
    )
    problems = Problems()
    for kind, phase, sequel, count in groups:
        problems.by_kind[kind][phase if phase in FINAL_PHASES else OPEN] += count
        if sequel:
            problems.by_proof[phase][sequel] += count
    return problems


def _was_handed_back() -> Exists:
    """The later session has the problem again. Not every such row has `continues`, so that is not asked."""
    resolved_between = Event.objects.filter(
        ticket=OuterRef("ticket"),
        kind=Event.Kind.RESOLVED,
        created_at__gte=OuterRef(OuterRef("session__started_at")),
        created_at__lte=OuterRef("started_at"),
    )
    later = Session.objects.filter(ticket=OuterRef("session__ticket"), pk__gt=OuterRef("session"))
    return Exists(later.filter(~Exists(resolved_between), trigger=Session.Trigger.HANDED_BACK))


def _sequel() -> Case:
    replies = Event.objects.filter(
        ticket=OuterRef("session__ticket"),
        kind=Event.Kind.REOPENED,
        actor_role=Party.CUSTOMER,
        created_at__gt=OuterRef("session__ended_at"),
    ).exclude(detail=WITH_SOMETHING_NEW)
    # Staff who dismiss such a reply as thanks clear `reopened_from`.
    is_disputed = ~Q(session__ticket__reopened_from="") & Exists(replies)
    return Case(
        When(~Q(phase__in=WITH_PROOF), then=Value("")),
        When(watch__result=Watch.Result.RELAPSED, then=Value(Sequel.RELAPSED.value)),
        When(is_disputed, then=Value(Sequel.DISPUTED.value)),
        When(watch__result=Watch.Result.HELD, then=Value(Sequel.HELD.value)),
        default=Value(Sequel.NOT_CHECKED.value),
    )


def _table(columns: list[list[Part]]) -> Table:
    """It is empty if there is nothing to count."""
    return list(zip(*columns, strict=True)) if any(column[0].whole for column in columns) else []
