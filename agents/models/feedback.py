"""What staff make of the AI's drafts and diagnoses."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents.models.record import Diagnosis
from agents.models.sessions import Session
from knowledge.models import Article
from support.models import User
from tickets.models import Event, Message


class Suggestion(models.Model):
    """A reply that the AI drafted for staff, and what they did with it."""

    class Outcome(models.TextChoices):
        PENDING = "pending", "Waiting for staff"
        SENT = "sent", "Sent as it was"
        EDITED = "edited", "Edited and sent"
        DISCARDED = "discarded"
        UNUSED = "unused", "Not used"

    session = models.OneToOneField(Session, on_delete=models.CASCADE, related_name="suggestion")
    diagnosis = models.ForeignKey(Diagnosis, on_delete=models.CASCADE, related_name="+")
    body = models.TextField()
    citations = models.JSONField(default=list, blank=True, help_text="Each with key, title and quote.")
    created_at = models.DateTimeField(default=timezone.now)

    editor = models.ForeignKey(
        User,
        on_delete=models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Who has it in their reply box. Their next reply counts as this one.",
    )
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.PENDING)
    decided_by = models.ForeignKey(User, on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    decided_at = models.DateTimeField(null=True, blank=True, db_index=True)
    message = models.OneToOneField(
        Message,
        on_delete=models.CASCADE,
        null=True,
        blank=True,
        related_name="+",
        help_text="As it was sent.",
    )

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(outcome__in=["sent", "edited"], message__isnull=False)
                | (~Q(outcome__in=["sent", "edited"]) & Q(message=None)),
                name="sent_suggestion_has_its_message",
            )
        ]

    def __str__(self) -> str:
        return f"Suggestion {self.pk}"

    @property
    def is_pending(self) -> bool:
        return self.outcome == self.Outcome.PENDING


class Mark(models.Model):
    """Staff's current verdict on a diagnosis. The ticket's timeline keeps their earlier ones."""

    class Verdict(models.TextChoices):
        RIGHT = "right"
        WRONG = "wrong"
        NONE_FITS = "none_fits", "Wrong, and no article fits"

    diagnosis = models.OneToOneField(Diagnosis, on_delete=models.CASCADE, related_name="mark")
    verdict = models.CharField(max_length=10, choices=Verdict)
    article = models.ForeignKey(
        Article,
        on_delete=models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The one that it should have found.",
    )
    actor = models.ForeignKey(User, on_delete=models.PROTECT, related_name="+")
    event = models.OneToOneField(Event, on_delete=models.CASCADE, related_name="+")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(article=None) | Q(verdict="wrong"), name="only_a_wrong_mark_names_an_article"
            )
        ]

    def __str__(self) -> str:
        return self.get_verdict_display()

    @property
    def is_right(self) -> bool:
        return self.verdict == self.Verdict.RIGHT

    @property
    def is_wrong(self) -> bool:
        return not self.is_right
