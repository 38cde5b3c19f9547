from django.db import models
from django.db.models import Q

from agents.models.record import Diagnosis
from knowledge.models import Article
from support.models import User
from tickets.models import Event


class Mark(models.Model):
    """What staff now say of a diagnosis. The ticket's timeline keeps what they said before."""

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
