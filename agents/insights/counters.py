"""What Prometheus counts: stored totals, plus the rows written since they were last brought up to date."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Aggregate, Count, Exists, F, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from agents.insights.problems import KIND
from agents.models import (
    CallStatus,
    Chat,
    Diagnosis,
    MetricTotals,
    ModelCall,
    Problem,
    Session,
    Suggestion,
    ToolCall,
    Watch,
)
from agents.models.domains import AUTHOR, DIAGNOSIS, DRAFTER, PLAYGROUND, READER, SIMULATIONS, TRANSLATOR
from policies.models import Tool
from policies.models.prices import TOKEN_KINDS
from tickets.models import HandoffReason

# A row can be committed well after the time on it: a model call's is from before the call.
SETTLING = timedelta(minutes=15)
BUCKETS = (0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60)

Sample = tuple[str, dict[str, str], Aggregate]  # It is a name's suffix, more labels, and how to add it up.


@dataclass(frozen=True)
class Figure:
    name: str
    meaning: str
    rows: QuerySet
    happened_at: str
    labels: dict[str, str]
    kind: str = "counter"
    samples: list[Sample] = field(default_factory=lambda: [("_total", {}, Count("pk"))])
    # Labels to report from zero: Prometheus sees no rise in a series that first appears at 40.
    alerted_on: Callable[[], list[dict[str, str]]] = list

    def count(self, since: datetime, until: datetime | None) -> Iterator[tuple[str, float]]:
        rows = self.rows.filter(**{f"{self.happened_at}__gt": since})
        if until:
            rows = rows.filter(**{f"{self.happened_at}__lte": until})
        sums = {f"sample_{n}": aggregate for n, (_, _, aggregate) in enumerate(self.samples)}
        for row in rows.values(*self.labels.values()).annotate(**sums):
            labels = {label: row[column] or "" for label, column in self.labels.items()}
            for (suffix, more, _), value in zip(self.samples, map(row.get, sums), strict=True):
                key = json.dumps([self.name, labels | more, suffix])
                yield key, value.total_seconds() if isinstance(value, timedelta) else value

    def limited_to(self, sessions: QuerySet[Session]) -> "Figure":
        column = "pk" if self.rows.model is Session else "session"
        return replace(self, rows=self.rows.filter(**{f"{column}__in": sessions}))

    def zeros(self) -> Iterator[str]:
        for labels in self.alerted_on():
            yield from (json.dumps([self.name, labels | more, suffix]) for suffix, more, _ in self.samples)


def _histogram(column: str, second: Any) -> list[Sample]:
    def within(bound: float) -> Count:
        return Count("pk", filter=Q(**{f"{column}__lte": bound * second}))

    return [
        *(("_bucket", {"le": str(float(bound))}, within(bound)) for bound in BUCKETS),
        ("_bucket", {"le": "+Inf"}, Count("pk")),
        ("_count", {}, Count("pk")),
        ("_sum", {}, Sum(column)),
    ]


_sessions = Session.objects.exclude(agent__in=[PLAYGROUND, SIMULATIONS, AUTHOR, TRANSLATOR])
FIGURES = [
    Figure(
        "agent_sessions_started",
        "Sessions started, by agent and by what led to them.",
        _sessions,
        "started_at",
        {"agent": "agent", "trigger": "trigger"},
    ),
    Figure(
        "agent_decisions",
        "Diagnoses, by confidence band and by what code did with them.",
        Diagnosis.objects.exclude(session__agent__in=[PLAYGROUND, READER]),
        "created_at",
        {"band": "band", "decision": "decision"},
    ),
    Figure(
        "agent_sessions_ended",
        "Sessions on tickets ended, by agent and outcome.",
        _sessions.exclude(ticket=None),
        "ended_at",
        {"agent": "agent", "outcome": "status"},
    ),
    Figure(
        "agent_escalations",
        "Tickets handed to staff, by reason.",
        _sessions.filter(escalation__isnull=False).exclude(agent=DRAFTER),  # Staff had its ticket already.
        "ended_at",
        {"reason": "escalation__reason"},
        alerted_on=lambda: [{"reason": reason} for reason in HandoffReason.values],
    ),
    Figure(
        "problems_ended",
        "Problems on live tickets whose session has ended, by kind and outcome.",
        Problem.objects.filter(session__agent=DIAGNOSIS).annotate(known_kind=KIND),
        "session__ended_at",
        {"kind": "known_kind", "outcome": "phase"},
    ),
    Figure(
        "relapses",
        "Problems that came back after proof, by the check that saw it.",
        # A watch makes no run after the one that confirms a relapse.
        ToolCall.objects.filter(
            Exists(Watch.objects.filter(call=OuterRef("pk"), result=Watch.Result.RELAPSED))
        ),
        "finished_at",
        {"tool": "tool_key"},
        alerted_on=lambda: [
            {"tool": key} for key in Tool.objects.exclude(passes_when="").values_list("key", flat=True)
        ],
    ),
    Figure(
        "chats_ended",
        "Chats and single questions ended, by agent and outcome.",
        Chat.objects.all(),
        "session__ended_at",
        {"agent": "session__agent", "outcome": "outcome"},
    ),
    Figure(
        "drafts_settled",
        "Replies that the AI drafted for staff, by what became of them.",
        Suggestion.objects.all(),
        "decided_at",
        {"outcome": "outcome"},
    ),
    Figure(
        "tool_call_seconds",
        "Tool calls that ran, by tool and how they ended.",
        ToolCall.objects.exclude(started_at=None).alias(took=F("finished_at") - F("started_at")),
        "finished_at",
        {"tool": "tool_key", "status": "status"},
        "histogram",
        _histogram("took", timedelta(seconds=1)),
        alerted_on=lambda: [
            {"tool": key, "status": status}
            for key in Tool.objects.values_list("key", flat=True)
            for status in (CallStatus.FAILED, CallStatus.UNKNOWN)
        ],
    ),
    Figure(
        "tool_calls_refused",
        "Tool calls that the gate refused, by its ruling.",
        ToolCall.objects.filter(status=CallStatus.REFUSED),
        "created_at",
        {"ruling": "ruling"},  # The tool is no label, because the model may have made up its name.
    ),
    Figure(
        "model_call_seconds",
        "Model calls, failed ones included, by model and purpose.",
        ModelCall.objects.all(),
        "created_at",
        {"model": "model", "purpose": "purpose"},
        "histogram",
        _histogram("seconds", 1),
    ),
    Figure(
        "model_errors",
        "Model calls that failed, by kind of failure.",
        ModelCall.objects.exclude(failure=""),
        "created_at",
        {"failure": "failure"},
    ),
    Figure(
        "model_tokens",
        "Tokens as the provider counted them, by model and kind.",
        ModelCall.objects.all(),
        "created_at",
        {"model": "model"},
        samples=[("_total", {"kind": kind}, Sum(f"{kind}_tokens")) for kind in TOKEN_KINDS],
    ),
]


def read() -> Iterator[tuple[str, dict[str, str], str, float]]:
    """Yields each sample's figure, labels, suffix and value."""
    zeros = {key: 0 for figure in FIGURES for key in figure.zeros()}
    for key, value in (zeros | _add_rows(MetricTotals.current(), FIGURES)).items():
        name, labels, suffix = json.loads(key)
        yield name, labels, suffix, value


def settle() -> None:
    totals, _ = MetricTotals.objects.get_or_create()
    until = max(totals.until, timezone.now() - SETTLING)
    # If two writers read the same totals, only one adds to them.
    as_read = MetricTotals.objects.filter(until=totals.until, samples=totals.samples)
    as_read.update(until=until, samples=_add_rows(totals, FIGURES, until))


def keep_counts_of(sessions: QuerySet[Session]) -> None:
    """Stores their counts before they are erased, since Prometheus reads a falling counter as a restart."""
    totals, _ = MetricTotals.objects.select_for_update().get_or_create()
    theirs = [figure.limited_to(sessions) for figure in FIGURES]
    MetricTotals.objects.update(samples=_add_rows(totals, theirs))


def _add_rows(totals: MetricTotals, figures: list[Figure], until: datetime | None = None) -> Counter[str]:
    samples = Counter(totals.samples)
    for figure in figures:
        samples.update(dict(figure.count(totals.until, until)))
    return samples
