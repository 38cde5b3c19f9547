"""The AI's figures. They are read from the database, so every process reports the same."""

import logging
from collections.abc import Iterator

from django.db import DatabaseError
from django.db.models import Count, QuerySet
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

from agents.models import Chat, Session, Suggestion
from agents.models.sessions import AUTHOR, PLAYGROUND

logger = logging.getLogger(__name__)


class AgentMetrics(Collector):
    def collect(self) -> Iterator[CounterMetricFamily]:
        try:
            yield _counter(
                "proofdesk_agent_sessions_started",
                "Sessions started, by agent and by what led to them.",
                Session.objects.exclude(agent__in=[PLAYGROUND, AUTHOR]),
                agent="agent",
                trigger="trigger",
            )
            yield _counter(
                "proofdesk_chats_ended",
                "Chats and single questions ended, by agent and outcome.",
                Chat.objects.exclude(outcome=""),
                agent="session__agent",
                outcome="outcome",
            )
            yield _counter(
                "proofdesk_drafts_settled",
                "Replies that the AI drafted for staff, by what became of them.",
                Suggestion.objects.exclude(outcome=Suggestion.Outcome.PENDING),
                outcome="outcome",
            )
        except DatabaseError as error:  # the process's own figures matter most just then
            logger.warning("The AI's metrics are left out, because the database failed: %s", error)


def _counter(name: str, meaning: str, rows: QuerySet, **labels: str) -> CounterMetricFamily:
    counter = CounterMetricFamily(name, meaning, labels=list(labels))
    for *values, count in rows.values_list(*labels.values()).annotate(Count("pk")).order_by(*labels.values()):
        counter.add_metric(values, count)
    return counter
