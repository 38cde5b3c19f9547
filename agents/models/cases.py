"""Tickets that an admin makes up to try the AI, and what it made of them. None of them is ever filed."""

from typing import Any

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone

from agents.models.sessions import Session
from knowledge.models import Article
from support.models import Category, Product, User


class SavedCaseQuerySet(QuerySet[Any]):
    def with_right_key(self) -> "SavedCaseQuerySet":
        """Adds the right article's key. Its last key stands in while it is gone from the product."""
        linked = When(article__product=F("product"), then="article__key")
        return self.annotate(right_key=Case(linked, default="expected"))

    def with_is_broken(self) -> "SavedCaseQuerySet":
        """A broken case has a right article that the AI cannot cite, so it says nothing about the AI."""
        is_broken = ~Q(expected="") & ~Q(_is_among(Article.objects.retrievable()))
        return self.with_right_key().annotate(is_broken=is_broken)

    def usable(self) -> "SavedCaseQuerySet":
        return self.with_is_broken().filter(is_broken=False)

    def broken(self) -> "SavedCaseQuerySet":
        return self.with_is_broken().filter(is_broken=True)

    def answered_by(self, articles: QuerySet[Article]) -> "SavedCaseQuerySet":
        return self.with_right_key().filter(_is_among(articles))


def _is_among(articles: QuerySet[Article]) -> Exists:
    return Exists(articles.filter(product=OuterRef("product"), key=OuterRef("right_key")))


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
    # `expected` outlives the article, so that a case which lost it is never read as "none answers it".
    article = models.ForeignKey(
        Article, on_delete=models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    objects = SavedCaseQuerySet.as_manager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Case {self.pk}"

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.article = Article.objects.filter(product=self.product_id, key=self.expected).first()
        super().save(*args, **kwargs)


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
    """A result is created empty when its run starts. It has been judged only if `model` is filled in."""

    run = models.ForeignKey(CaseRun, on_delete=models.CASCADE, related_name="results")
    case = models.ForeignKey(SavedCase, on_delete=models.CASCADE, related_name="results")
    model = models.CharField(max_length=100, blank=True, help_text="As a diagnosis names it.")
    confidence = models.FloatField(default=0)
    cited = models.CharField(max_length=200, blank=True, help_text="The key of the first citation.")
    grounded = models.BooleanField(default=False, help_text="It quoted a passage, with no fault.")
    decision = models.CharField(max_length=20, blank=True, help_text="Empty until its turn has come.")
    retrieved = models.JSONField(default=list, blank=True, help_text="Keys of the articles sent, best first.")
    failure = models.TextField(blank=True, help_text="Why it says nothing of how well the AI diagnoses.")
    judged_at = models.DateTimeField(default=timezone.now, help_text="Its keys are those of that time.")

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
