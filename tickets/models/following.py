from django.db import models
from django.db.models import Q
from django.utils import timezone

from support.languages import LONGEST_TAG
from support.models import User
from tickets.models.tickets import Ticket


class IssueOffer(models.Model):
    """Asks a new ticket's customer whether their problem is a known issue. Gone once they answer."""

    ticket = models.OneToOneField(Ticket, on_delete=models.CASCADE, primary_key=True, related_name="offer")
    issue = models.ForeignKey(
        Ticket, on_delete=models.CASCADE, null=True, related_name="+", help_text="Empty until it is matched."
    )

    def __str__(self) -> str:
        return f"Offer on ticket {self.pk}"


class Follower(models.Model):
    """A customer who is to hear, once, how a known issue ends. Changed under the issue's lock until then."""

    class News(models.TextChoices):
        RESOLVED = "resolved"
        CLOSED = "closed"
        WITHDRAWN = "withdrawn"

    issue = models.ForeignKey(Ticket, on_delete=models.CASCADE, related_name="followers")
    customer = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    ticket = models.ForeignKey(Ticket, on_delete=models.CASCADE, null=True, blank=True, related_name="+")
    news = models.CharField(max_length=10, choices=News, blank=True)
    title = models.CharField(max_length=200, blank=True, help_text="The public title when the issue ended.")
    language = models.CharField(max_length=LONGEST_TAG, blank=True, help_text="That of the chat, if any.")
    is_due = models.BooleanField(default=False, help_text="There is news, and it is not yet in the outbox.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["id"], condition=Q(is_due=True), name="follower_due")]
        constraints = [
            models.UniqueConstraint(
                fields=["issue", "customer"], condition=Q(news="", ticket=None), name="follows_once"
            )
        ]

    def __str__(self) -> str:
        return f"Follower {self.pk} of ticket {self.issue_id}"

    @property
    def language_of_news(self) -> str:
        return (self.ticket and self.ticket.language) or self.language
