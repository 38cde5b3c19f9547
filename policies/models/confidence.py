from collections.abc import Sequence
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce
from simple_history.models import HistoricalRecords

from support.models import Category, Product
from support.prepared import prepared

SHARE = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class Severity(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


class Band(models.TextChoices):
    HIGH = "high"
    MIDDLE = "middle"
    LOW = "low"


@dataclass(frozen=True)
class Thresholds:
    high: float
    low: float

    def band(self, confidence: float) -> Band:
        if confidence >= self.high:
            return Band.HIGH
        return Band.LOW if confidence < self.low else Band.MIDDLE


class ConfidencePolicy(models.Model):
    product = models.ForeignKey(
        Product,
        on_delete=models.CASCADE,
        null=True,
        blank=True,
        related_name="policies",
        help_text="Leave empty for the system default.",
    )
    category = models.ForeignKey(
        Category,
        on_delete=models.CASCADE,
        null=True,
        blank=True,
        help_text="Leave empty for the whole product.",
    )
    high = models.FloatField(default=0.75, validators=SHARE, help_text="At or above this, the AI proceeds.")
    low = models.FloatField(
        default=0.40, validators=SHARE, help_text="Below this, staff get the ticket. In between, the AI asks."
    )
    max_questions = models.PositiveSmallIntegerField(
        default=2, help_text="Clarifying questions about one problem, before staff get the ticket."
    )
    person_problem_types = models.JSONField(
        "always a person for these problem types", default=list, blank=True, help_text="One on each line."
    )
    person_severities = models.JSONField("always a person for these severities", default=list, blank=True)
    history = HistoricalRecords()

    broader: Sequence["ConfidencePolicy"] = ()  # The other policies that apply. `ruling` sets it.

    class Meta:
        verbose_name_plural = "confidence policies"
        constraints = [
            models.CheckConstraint(
                condition=Q(low__lte=F("high")),
                name="policy_low_not_above_high",
                violation_error_message="Low must not be above high.",
            ),
            models.CheckConstraint(
                condition=Q(category=None) | Q(product__isnull=False),
                name="policy_category_needs_product",
                violation_error_message="A policy for a category needs that category's product.",
            ),
            models.UniqueConstraint(
                Coalesce("product", 0, output_field=models.BigIntegerField()),
                Coalesce("category", 0, output_field=models.BigIntegerField()),
                name="one_policy_for_each_scope",
                violation_error_message="There is already a policy for this product and category.",
            ),
        ]

    def __str__(self) -> str:
        return str(self.category or self.product or "System default")

    def clean(self) -> None:
        if self.category and self.product and self.category.product != self.product:
            raise ValidationError({"category": "This category belongs to another product."})

    @classmethod
    def ruling(cls, *, product_id: int | None, category_id: int | None) -> "ConfidencePolicy":
        """The category's policy, else the product's, else the system default."""
        by_scope = {(policy.product_id, policy.category_id): policy for policy in _candidates(product_id)}
        scopes = dict.fromkeys([(product_id, category_id), (product_id, None), (None, None)])
        narrowest, *broader = [by_scope[scope] for scope in scopes if scope in by_scope] or [cls()]
        narrowest.broader = broader
        return narrowest

    @property
    def is_system_default(self) -> bool:
        return self.product_id is None

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(high=self.high, low=self.low)

    def wants_person(self, *, problem_types: set[str], severity: str) -> bool:
        """The lists add up: a narrower policy cannot cancel what a broader one sends to a person."""
        policies = [self, *self.broader]
        listed = {name.casefold() for policy in policies for name in policy.person_problem_types}
        is_severe = any(severity in policy.person_severities for policy in policies)
        return is_severe or any(name.casefold() in listed for name in problem_types)


@prepared
def _candidates(product_id: int | None) -> QuerySet[ConfidencePolicy]:
    return ConfidencePolicy.objects.filter(Q(product=product_id) | Q(product=None)).order_by()
