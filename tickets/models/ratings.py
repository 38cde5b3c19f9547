from django.db import models
from django.utils import timezone

from tickets.models.tickets import Ticket


class Rating(models.Model):
    """The customer's latest word on how they were helped. The timeline keeps the earlier scores."""

    class Score(models.TextChoices):
        GOOD = "good"
        BAD = "bad"

    ticket = models.OneToOneField(Ticket, on_delete=models.CASCADE, primary_key=True, related_name="rating")
    score = models.CharField(max_length=10, choices=Score)
    comment = models.TextField(blank=True)
    rated_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Rating of ticket {self.pk}"


class RatingRequest(models.Model):
    """The customer has been asked for a rating by mail, which happens once."""

    ticket = models.OneToOneField(
        Ticket, on_delete=models.CASCADE, primary_key=True, related_name="rating_request"
    )

    def __str__(self) -> str:
        return f"Request to rate ticket {self.pk}"
