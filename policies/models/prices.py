from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models
from simple_history.models import HistoricalRecords

TOKEN_KINDS = ["input", "output", "cache_write", "cache_read"]


def _dollars(name: str) -> "models.DecimalField[Decimal, Decimal]":
    return models.DecimalField(name, max_digits=10, decimal_places=4, validators=[MinValueValidator(0)])


class ModelPrice(models.Model):
    """What a million of a model's tokens cost, in US dollars."""

    model = models.CharField(max_length=100, help_text="Its id, exactly as Insights names it.")
    input = _dollars("input")
    output = _dollars("output")
    cache_write = _dollars("cache write")
    cache_read = _dollars("cache read")
    starts_at = models.DateTimeField(
        null=True,
        blank=True,
        help_text="Leave empty for a model's first price. When the provider changes it, add another price "
        "that starts then, and earlier calls keep what they cost.",
    )
    history = HistoricalRecords()

    class Meta:
        ordering = ["model", models.F("starts_at").desc(nulls_last=True)]
        constraints = [
            models.UniqueConstraint(fields=["model", "starts_at"], name="one_price_at_a_time"),
            models.UniqueConstraint(
                fields=["model"],
                condition=models.Q(starts_at=None),
                name="one_first_price",
                violation_error_message="This model has a price. Edit it, or say when this one starts.",
            ),
        ]

    def __str__(self) -> str:
        return self.model

    def cost(self, *, input: int, output: int, cache_write: int, cache_read: int) -> Decimal:
        fresh = input * self.input + output * self.output
        return (fresh + cache_write * self.cache_write + cache_read * self.cache_read) / 1_000_000
