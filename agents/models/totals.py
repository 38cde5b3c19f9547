from datetime import UTC, datetime

from django.db import models

from support.models import Singleton


class MetricTotals(Singleton):
    """Stores the counters up to a moment, so that a scrape reads only later rows. They name no customer."""

    until = models.DateTimeField(default=datetime(1970, 1, 1, tzinfo=UTC))
    samples = models.JSONField(default=dict)

    class Meta:
        verbose_name_plural = "metric totals"
