from datetime import timedelta

from django.db import models
from django.db.models import Q

from agents.models.calls import ToolCall
from agents.models.problems import Problem
from support.leases import LeasedModel
from support.models import Product


class Watch(LeasedModel):
    """Runs a problem's check in the background: until it passes, and then to see whether the fix holds."""

    LEASE = timedelta(seconds=15)

    class Priority(models.IntegerChoices):
        SIGNAL = 0
        FIRST_TRY = 1
        ROUTINE = 2

    class Result(models.TextChoices):
        NOT_CHECKED = "not_checked"
        HELD = "held"
        RELAPSED = "relapsed"

    problem = models.OneToOneField(Problem, on_delete=models.CASCADE, related_name="watch")
    # The ticket's product is repeated here, so that one index finds a product's next watch.
    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="+")
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.ROUTINE)
    started_at = models.DateTimeField(help_text="The intervals grow from this time.")
    renewed_at = models.DateTimeField(help_text="The product's watch hours count from this time.")
    call = models.ForeignKey(
        ToolCall, models.SET_NULL, null=True, blank=True, related_name="+", help_text="The latest run."
    )
    result = models.CharField(
        max_length=15, choices=Result, blank=True, help_text="What became of the fix. Empty before proof."
    )
    is_failing = models.BooleanField(default=False, help_text="A failure after proof awaits a second one.")

    class Meta:
        verbose_name_plural = "watches"
        indexes = [
            models.Index(
                fields=["product", "priority", "due_at"], condition=Q(due_at__isnull=False), name="watch_due"
            ),
            models.Index(fields=["product"], condition=Q(lease_until__isnull=False), name="watch_running"),
        ]

    def __str__(self) -> str:
        return f"Watch of problem {self.problem_id}"

    @property
    def is_after_proof(self) -> bool:
        return bool(self.result)

    def hurry(self, priority: int = Priority.FIRST_TRY) -> None:
        """Puts its next run ahead of the routine ones. The caller saves."""
        self.priority = min(self.priority, priority)


class WatchPace(LeasedModel):
    """Spaces out a product's background checks. A worker holds it to start one, and sets the next time."""

    LEASE = timedelta(seconds=15)

    product = models.OneToOneField(Product, on_delete=models.CASCADE, related_name="watch_pace")

    def __str__(self) -> str:
        return f"Pace of {self.product}"
