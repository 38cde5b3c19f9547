"""What was asked, said and decided in a session."""

from datetime import timedelta

from django.db import models
from django.db.models import Q, Sum
from django.utils import timezone

from agents.models.sessions import Session
from policies.models import Band, Severity
from support.models import User
from tickets.models import HandoffReason, Message


class ModelCall(models.Model):
    """One call to a model, which is recorded whether or not its answer was used."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="model_calls")
    purpose = models.CharField(max_length=30)
    model = models.CharField(max_length=100)
    input_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    budget_tokens = models.PositiveIntegerField(default=0, help_text="All four, with cache reads at a tenth.")
    seconds = models.FloatField()
    failure = models.CharField(max_length=20, blank=True)
    error = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Model call {self.pk}"

    @classmethod
    def tokens_today(cls) -> int:
        today = cls.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
        return today.aggregate(tokens=Sum("budget_tokens", default=0))["tokens"]


class ProblemKind(models.TextChoices):
    QUESTION = "question"  # The customer's word can end it.
    FAULT = "fault"


class Diagnosis(models.Model):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="diagnoses")
    feature = models.CharField(max_length=200, blank=True)
    problem_type = models.CharField(max_length=200, blank=True)
    kind = models.CharField(max_length=10, choices=ProblemKind, blank=True, help_text="In the model's view.")
    summary = models.TextField(blank=True)
    severity = models.CharField(max_length=10, choices=Severity)
    confidence = models.FloatField()
    possible_causes = models.JSONField(default=list, blank=True)
    other_problems = models.JSONField(default=list, blank=True)
    citations = models.JSONField(
        default=list, blank=True, help_text="Those that code found in the passages: key, title and quote."
    )
    grounding_faults = models.JSONField(default=list, blank=True, help_text="What code could not confirm.")
    retrieved = models.JSONField(default=list, blank=True, help_text="Keys of the articles sent, best first.")
    reading = models.CharField(max_length=100, blank=True, help_text="What the customer's reply meant.")
    small_talk = models.CharField(max_length=10, blank=True, help_text="Set if the message was only that.")
    model = models.CharField(max_length=100)
    band = models.CharField(max_length=10, choices=Band)
    threshold_high = models.FloatField()
    threshold_low = models.FloatField()
    decision = models.CharField(max_length=20, help_text="What code did with it.")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "diagnoses"
        constraints = [
            models.CheckConstraint(condition=Q(confidence__range=(0, 1)), name="confidence_is_a_share")
        ]

    def __str__(self) -> str:
        return f"{self.problem_type or 'Unknown'} ({self.confidence:.0%})"


class Interaction(models.Model):
    """One thing said or done in a session, in order."""

    class Kind(models.TextChoices):
        CUSTOMER_MESSAGE = "customer_message"
        SEARCH = "search"
        REPAIR = "repair", "Asked the model to repair its grounding"
        QUESTION = "question"
        SOLUTION = "solution"
        ANSWER = "answer", "Answer to the customer's question"
        FOLLOW_UP = "follow_up", "Asked whether it helped"
        STEP = "step", "Runbook step"
        SMALL_TALK = "small_talk"
        NOTICE = "notice", "Told the customer where things stand"

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="interactions")
    kind = models.CharField(max_length=20, choices=Kind)
    message = models.ForeignKey(Message, on_delete=models.CASCADE, null=True, blank=True, related_name="+")
    diagnosis = models.ForeignKey(
        Diagnosis, on_delete=models.CASCADE, null=True, blank=True, related_name="+"
    )
    # For a customer's message, this is the call that waited for their consent as they wrote.
    call = models.ForeignKey("ToolCall", on_delete=models.CASCADE, null=True, blank=True, related_name="+")
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def text(self) -> str:
        return (self.message.body_in("en") or "(sent attachments)") if self.message else self.detail


class Escalation(models.Model):
    session = models.OneToOneField(Session, on_delete=models.CASCADE, related_name="escalation")
    reason = models.CharField(max_length=30, choices=HandoffReason)
    detail = models.TextField(blank=True, help_text="For staff: what exactly happened.")
    summary = models.JSONField(help_text="The hand-off, as it stood when the session ended.")
    actor = models.ForeignKey(User, on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_reason_display()
