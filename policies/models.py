from typing import Self

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import F, Q
from django.db.models.functions import Coalesce
from simple_history.models import HistoricalRecords

from policies.bands import Thresholds
from support.models import Category, Product

SHARE = [MinValueValidator(0.0), MaxValueValidator(1.0)]


class Severity(models.TextChoices):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    CRITICAL = "critical"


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
        default=2, help_text="Clarifying questions before an unclear ticket goes to staff."
    )
    person_problem_types = models.JSONField(
        "always a person for these problem types", default=list, blank=True, help_text="One on each line."
    )
    person_severities = models.JSONField("always a person for these severities", default=list, blank=True)
    history = HistoricalRecords()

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
    def ruling(cls, *, product_id: int, category_id: int | None) -> Self:
        """The category's policy, else the product's, else the system default."""
        candidates = cls.objects.filter(Q(product=product_id) | Q(product=None))
        by_scope = {(policy.product_id, policy.category_id): policy for policy in candidates}
        scopes = [(product_id, category_id), (product_id, None), (None, None)]
        return next((by_scope[scope] for scope in scopes if scope in by_scope), cls())

    @property
    def is_system_default(self) -> bool:
        return self.product_id is None

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(high=self.high, low=self.low)

    def wants_person(self, *, problem_types: set[str], severity: str) -> bool:
        listed = {name.casefold() for name in self.person_problem_types}
        return severity in self.person_severities or any(name.casefold() in listed for name in problem_types)


class Singleton(models.Model):
    """One row. Until it is saved, its fields' defaults hold."""

    ID = 1

    id = models.PositiveSmallIntegerField(primary_key=True, default=ID, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self._meta.verbose_name).capitalize()

    @classmethod
    def current(cls) -> Self:
        return cls._default_manager.first() or cls()


class ModelSettings(Singleton):
    class Effort(models.TextChoices):
        LOW = "low"
        MEDIUM = "medium"
        HIGH = "high"

    model = models.CharField(
        max_length=100,
        default="claude-sonnet-5-6",
        help_text="A model id, such as claude-sonnet-5-6, claude-opus-5-6 or claude-haiku-5-5.",
    )
    effort = models.CharField(
        max_length=10,
        choices=Effort,
        default=Effort.MEDIUM,
        blank=True,
        help_text="How much the model thinks before it answers. Leave empty for the model's own default.",
    )
    max_output_tokens = models.PositiveIntegerField(
        default=8000, validators=[MinValueValidator(1000)], help_text="For one call, thinking included."
    )
    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "model settings"


class Budget(Singleton):
    """Hard caps, checked before each step. Past one, the ticket goes to staff."""

    model_calls = models.PositiveIntegerField("model calls a session", default=30)
    tokens = models.PositiveIntegerField(
        "tokens a session", default=200_000, help_text="The provider's counts, with cache reads at a tenth."
    )
    solutions = models.PositiveSmallIntegerField("solutions a session", default=2)
    call_seconds = models.PositiveSmallIntegerField(
        "seconds a call", default=60, validators=[MinValueValidator(1)]
    )
    turn_seconds = models.PositiveSmallIntegerField(
        "seconds of work a turn",
        default=180,
        validators=[MinValueValidator(1)],
        help_text="Waiting for a customer or for a retry does not count.",
    )
    daily_sessions = models.PositiveIntegerField(
        "sessions a customer a day", default=20, help_text="In any 24 hours."
    )
    daily_tokens = models.PositiveBigIntegerField(
        "tokens a day",
        null=True,
        blank=True,
        help_text="For the whole installation, in any 24 hours. Optional.",
    )
    history = HistoricalRecords()


class KillSwitch(Singleton):
    on = models.BooleanField(
        "stop the AI",
        default=False,
        help_text="Active sessions end and all tickets go to staff. The desk and portal keep working.",
    )
    reason = models.CharField(max_length=300, blank=True)
    flipped_by = models.CharField(max_length=300, editable=False)
    flipped_at = models.DateTimeField(null=True, editable=False)
    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "kill switch"

    @classmethod
    def stops_the_ai(cls) -> bool:
        return settings.HELPDESK_AGENT_KILL_SWITCH or cls.objects.filter(on=True).exists()
