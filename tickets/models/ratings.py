from django.db import models
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext_lazy

from tickets.models.events import Event
from tickets.models.tickets import Ticket


class Rating(models.Model):
    """The customer's latest word on how they were helped. The timeline keeps the earlier scores."""

    class Score(models.TextChoices):
        GOOD = "good", gettext_lazy("Good")
        BAD = "bad", gettext_lazy("Bad")

    ticket = models.OneToOneField(Ticket, on_delete=models.CASCADE, primary_key=True, related_name="rating")
    score = models.CharField(max_length=10, choices=Score)
    comment = models.TextField(blank=True)
    rated_at = models.DateTimeField(default=timezone.now)
    is_outdated = models.BooleanField(
        default=False, help_text="The ticket was reopened afterwards, so the rating no longer counts."
    )

    def __str__(self) -> str:
        return f"Rating of ticket {self.pk}"


class RatingRequest(models.Model):
    """The customer has been asked for a rating by mail, which happens once for each rating that they give."""

    ticket = models.OneToOneField(
        Ticket, on_delete=models.CASCADE, primary_key=True, related_name="rating_request"
    )

    def __str__(self) -> str:
        return f"Request to rate ticket {self.pk}"


def outdate_rating(ticket: Ticket) -> None:
    """The row stays, since staff will want the comment and the reopening may prove to be only thanks."""
    if Rating.objects.filter(ticket=ticket, is_outdated=False).update(is_outdated=True):
        RatingRequest.objects.filter(ticket=ticket).delete()


def restore_rating(ticket: Ticket) -> None:
    """The last resolution stands after all. So does the rating, unless it was of an earlier one."""
    resolved_since = ticket.events.filter(kind=Event.Kind.RESOLVED, created_at__gt=OuterRef("rated_at"))
    Rating.objects.filter(~Exists(resolved_since), ticket=ticket).update(is_outdated=False)
