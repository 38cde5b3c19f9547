"""The AI's figures. They are read from the database, so every process reports the same."""

import logging
from collections.abc import Iterator

from django.db import Error as DatabaseError
from django.db.models import Count, Min
from django.utils import timezone
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from agents.insights import counters
from agents.models import Session
from policies.models import KillSwitch
from support import pulse

logger = logging.getLogger(__name__)


class AgentMetrics(Collector):
    def collect(self) -> list[Metric]:
        try:
            return [*_counters(), *_gauges(), _gauge("database_up", "Whether the database answered.", True)]
        except DatabaseError as error:  # The process's own figures matter most just then.
            logger.warning("The AI's metrics are left out, because the database failed: %s", error)
            return [_gauge("database_up", "Whether the database answered.", False)]


def _counters() -> list[Metric]:
    metrics = {f.name: Metric(f"proofdesk_{f.name}", f.meaning, f.kind) for f in counters.FIGURES}
    for name, labels, suffix, value in sorted(counters.read(), key=_in_order):
        if metric := metrics.get(name):  # The totals may hold a figure of an earlier version.
            metric.add_sample(metric.name + suffix, labels, value)
    return list(metrics.values())


def _in_order(sample: tuple[str, dict[str, str], str, float]) -> tuple[list[str], str, float]:
    """A histogram's buckets must stand together, and rise."""
    _, labels, suffix, _ = sample
    return [value for name, value in labels.items() if name != "le"], suffix, float(labels.get("le", 0))


def _gauges() -> Iterator[Metric]:
    waiting = Session.objects.claimable().aggregate(count=Count("pk"), since=Min("due_at"))
    age = (timezone.now() - waiting["since"]).total_seconds() if waiting["since"] else 0
    yield _gauge("waiting_turns", "Turns that are due and have no worker.", waiting["count"])
    yield _gauge("oldest_waiting_turn_seconds", "How long the oldest of them has been due.", age)
    yield _gauge("kill_switch", "Whether the kill switch is on.", KillSwitch.stops_the_ai())
    yield _gauge("pulse_timestamp_seconds", "When a worker last ran a task sent by beat.", pulse.last())


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"proofdesk_{name}", meaning, value=float(value))
