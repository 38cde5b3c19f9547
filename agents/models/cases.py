"""Tickets that an admin makes up to try the AI, and what it made of them. None of them is ever filed."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents.models.sessions import Session
from support.models import Category, Product, User


class SavedCase(models.Model):
    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="saved_cases")
    category = models.ForeignKey(Category, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    text = models.TextField(help_text="What the customer writes. Leave out anything that identifies anyone.")
    expected = models.CharField(
        "right article",
        max_length=200,
        blank=True,
        help_text="The key of the article that answers it. Empty when none does.",
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Case {self.pk}"


class CaseRun(models.Model):
    """One pass over a product's saved cases."""

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="case_runs")
    actor = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)
    stopped_because = models.TextField(blank=True, help_text="Empty if it reached its last case.")
    model_calls = models.PositiveIntegerField(default=0)
    tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["product"], condition=Q(ended_at=None), name="one_active_run")
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"


class CaseResult(models.Model):
    """Made empty when its run starts. It has been judged only if `model` is filled in."""

    run = models.ForeignKey(CaseRun, on_delete=models.CASCADE, related_name="results")
    case = models.ForeignKey(SavedCase, on_delete=models.CASCADE, related_name="results")
    model = models.CharField(max_length=100, blank=True, help_text="As a diagnosis names it.")
    confidence = models.FloatField(default=0)
    cited = models.CharField(max_length=200, blank=True, help_text="The key of the first citation.")
    grounded = models.BooleanField(default=False, help_text="It quoted a passage, with no fault.")
    decision = models.CharField(max_length=20, blank=True, help_text="Empty until its turn has come.")
    retrieved = models.JSONField(default=list, blank=True, help_text="Keys of the articles sent, best first.")
    failure = models.TextField(blank=True, help_text="Why it says nothing of how well the AI diagnoses.")

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["run", "case"], name="one_result_a_case")]

    def __str__(self) -> str:
        return f"Case {self.case_id} in run {self.run_id}"


class Trial(models.Model):
    """What a playground session has in place of a ticket: text that was typed, or a case in a run."""

    session = models.OneToOneField(Session, on_delete=models.CASCADE, primary_key=True, related_name="trial")
    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="+")
    category = models.ForeignKey(Category, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    text = models.TextField()
    signed_in = models.BooleanField(default=True, help_text="Whether the customer's identity is confirmed.")
    run = models.ForeignKey(CaseRun, on_delete=models.SET_NULL, null=True, blank=True, related_name="trials")
    result = models.OneToOneField(CaseResult, on_delete=models.SET_NULL, null=True, blank=True)
    findings = models.JSONField(default=dict, blank=True, help_text="What the playground shows.")

    def __str__(self) -> str:
        return f"Trial {self.pk}"
