"""Where each runbook's walks end, step by step."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db import models
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from agents.insights.endings import ending_of, linked
from agents.insights.figures import Part, divide
from agents.insights.scope import Scope
from agents.models import Phase, Problem, Status, StepRecord, Walk
from agents.models.problems import ON_THEIR_WORD
from runbooks.engine import ARROW
from runbooks.models import Version
from tickets.models import HandoffReason as Reason

MOST_VERSIONS = 30

Called = dict[str, list[Version]]  # The key is the id of the step that called them.


class Exit(models.TextChoices):
    """Each value is an outcome's key, so that the page draws it in that outcome's colour."""

    PROVEN = "verified", "Check passed"
    RECOVERED = "recovered"
    SAID_SOLVED = "confirmed", "Customer ended it"
    SILENT = "silent"
    HANDED_OFF = "handed_off", "Handed off"
    SENT_ON = "for_review", "Hand-off step"
    OTHER_PROBLEM = "linked", "Other problem"
    STILL_HERE = "with_ai", "Still here"
    WENT_ON = "went_on", "Went on"


@dataclass(frozen=True)
class Stop:
    """One step, and what became of the walks that reached it."""

    step_id: str
    text: str
    exits: Counter[Exit]

    @property
    def reached(self) -> int:
        return self.exits.total()

    @property
    def lost(self) -> int:
        return self.exits[Exit.SILENT] + self.exits[Exit.HANDED_OFF]

    @property
    def parts(self) -> list[Part]:
        return divide(self.exits, Exit.choices)


@dataclass(frozen=True)
class Funnel:
    version: Version
    walks: int
    stops: list[Stop]

    @property
    def lost(self) -> int:
        return sum(stop.lost for stop in self.stops)

    @property
    def worst(self) -> Stop:
        return max(self.stops, key=lambda stop: stop.lost)


def funnels(scope: Scope) -> tuple[list[Funnel], int]:
    """Returns the most walked versions, and how many more there are. Each version has its own steps."""
    exits = _exits(scope)
    walks = Counter({version: sum(map(Counter.total, exits[version].values())) for version in sorted(exits)})
    shown = dict(walks.most_common(MOST_VERSIONS))
    records = StepRecord.objects.filter(scope.tickets("walk__session__ticket"), walk__version__in=shown)
    called = _called(records)
    # A continued walk may take again the step that it was left at, which was reached only once.
    records = records.exclude(walk__left_at__isnull=False, step_id=F("walk__left_at__step_id"))
    for version, step_id, reached in records.values_list("walk__version", "step_id").annotate(Count("pk")):
        at_step = exits[version][step_id]
        at_step[Exit.WENT_ON] = reached - at_step.total()
    versions = Version.objects.select_related("runbook__product").in_bulk(shown)
    found = [
        Funnel(versions[pk], count, _stops(_titles(versions[pk], called[pk]), exits[pk]))
        for pk, count in shown.items()
    ]
    return found, len(walks) - len(found)


def _exits(scope: Scope) -> dict[int, dict[str | None, Counter[Exit]]]:
    """Counts how walks ended, by version and then by the last step that they reached.

    A walk that was continued counts once, by its latest row.
    """
    last_step = StepRecord.objects.filter(walk=OuterRef("pk")).order_by("-id").values("step_id")[:1]
    problem = Problem.objects.filter(walk=OuterRef("pk"))
    groups = (
        Walk.objects.filter(scope.tickets("session__ticket"), continuation=None)
        .annotate(
            last_step=Coalesce(Subquery(last_step), "left_at__step_id"),
            ending=ending_of("session"),
            phase=Subquery(problem.values("phase")),
            was_queued=Exists(problem.filter(was_queued=True)),
            was_linked=linked("session__ticket"),
        )
        .values_list("version", "last_step", "outcome", "phase", "ending", "was_queued", "was_linked")
        .annotate(Count("pk"))
    )
    exits: dict[int, dict[str | None, Counter[Exit]]] = defaultdict(lambda: defaultdict(Counter))
    for version, step_id, outcome, phase, ending, was_queued, was_linked, count in groups:
        how = _exit(phase, ending, was_queued=was_queued, was_linked=was_linked)
        exits[version][step_id][Exit.SENT_ON if outcome == Walk.Outcome.HANDED_OFF else how] += count
    return exits


def _exit(phase: str | None, ending: str, *, was_queued: bool, was_linked: bool) -> Exit:
    """Goes by the walk's problem. It has none if the problem turned out to be another."""
    match phase:
        case None:
            return Exit.OTHER_PROBLEM
        case Phase.PROVEN:
            return Exit.PROVEN
        case Phase.RECOVERED:
            return Exit.RECOVERED
        case Phase.SILENT | Phase.HANDED_OFF if was_queued:
            return Exit.OTHER_PROBLEM  # The customer was lost while they were on another problem.
        case Phase.SILENT:
            return Exit.SILENT
        case Phase.HANDED_OFF if was_linked and ending == Status.CANCELLED:
            return Exit.OTHER_PROBLEM
        case Phase.HANDED_OFF:
            return Exit.SAID_SOLVED if ending == Reason.UNVERIFIED_FIX else Exit.HANDED_OFF
    return Exit.SAID_SOLVED if phase in ON_THEIR_WORD else Exit.STILL_HERE


def _called(records: QuerySet[StepRecord]) -> dict[int, Called]:
    """For each version that was walked, gives the versions that its walks went into."""
    entered = records.exclude(called=None).values_list("walk__version", "step_id", "called")
    rows = list(entered.order_by("called").distinct())
    versions = Version.objects.in_bulk({pk for _, _, pk in rows})
    called: dict[int, Called] = defaultdict(lambda: defaultdict(list))
    for version, step_id, pk in rows:
        called[version][step_id].append(versions[pk])
    return called


def _titles(version: Version, called: Called, prefix: str = "") -> dict[str, str]:
    """A called runbook's steps follow the call. A step that is in several of its versions is listed once."""
    titles = {}
    for step in version.flow.steps:
        step_id = prefix + step.id
        titles[step_id] = f"Runs {step.title}" if step.kind == "tool" else step.title
        for inner in called.get(step_id, []):
            titles |= _titles(inner, called, step_id + ARROW)
    return titles


def _stops(titles: dict[str, str], exits: dict[str | None, Counter[Exit]]) -> list[Stop]:
    stops = [Stop(step_id, title, exits[step_id]) for step_id, title in titles.items()]
    before = Stop("", "Before the first step", exits[None])
    return [stop for stop in (before, *stops) if stop.reached]
