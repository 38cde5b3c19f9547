from django.db import models
from django.db.models import Q
from django.utils import timezone

from support.models import User
from tickets.models.tickets import Event, Party, Ticket

# A filter for tickets. Nothing else closes one in the desk's own name, and a closed ticket stays closed.
CLOSED_IN_SILENCE = Q(events__kind=Event.Kind.CLOSED, events__actor_role=Party.SYSTEM)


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


class Subscription(models.Model):
    """What one member of the team is mailed about, and what waits for their next mail."""

    user = models.OneToOneField(User, on_delete=models.CASCADE, primary_key=True, related_name="+")
    handoffs = models.BooleanField("A ticket needs a person", default=True)
    assignments = models.BooleanField("A colleague assigns me a ticket", default=True)
    approvals = models.BooleanField("The AI asks for approval", default=True)
    unsent = models.ManyToManyField(Event, related_name="+")
    mailed_at = models.DateTimeField(null=True)

    def __str__(self) -> str:
        return f"Subscription of user {self.pk}"


class Announcement(models.Model):
    """An event that was passed to its subscribers. Ids commit out of order, so no "last id" would do."""

    event = models.OneToOneField(
        Event, on_delete=models.CASCADE, primary_key=True, related_name="announcement"
    )

    def __str__(self) -> str:
        return f"Announcement of event {self.pk}"
