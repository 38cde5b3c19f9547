from datetime import timedelta

from django.db import models
from django.db.models import Q
from django.utils import timezone

from support.leases import LeasedModel
from support.models import User
from tickets.models.following import Follower
from tickets.models.messages import Message

# What the desk lists and counts under “Not delivered”.
UNDELIVERED = Q(message__isnull=False, is_dismissed=False) & ~Q(error="")


class OutgoingMail(LeasedModel):
    """The outbox: written with its message, a follower's news or its own text, and sent afterwards."""

    class State(models.TextChoices):
        PENDING = "pending"
        SENDING = "sending"
        SENT = "sent"
        FAILED = "failed"
        UNKNOWN = "unknown", "Perhaps sent"

    LEASE = timedelta(minutes=10)
    # A mail whose worker died is still SENDING. It may have gone out, so it is never claimed again.
    CLAIMABLE = Q(state=State.PENDING)

    recipient = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    subject = models.CharField(max_length=300, blank=True)
    body = models.TextField(blank=True)
    message = models.OneToOneField(Message, on_delete=models.CASCADE, null=True, related_name="mail")
    follower = models.OneToOneField(Follower, on_delete=models.CASCADE, null=True, related_name="mail")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(default=timezone.now)  # once it is claimed, when it was sent
    error = models.CharField(max_length=300, blank=True)
    is_dismissed = models.BooleanField(default=False, help_text="Staff know that it was not delivered.")

    class Meta:
        verbose_name_plural = "outgoing mail"
        indexes = [
            models.Index(fields=["state", "due_at"], name="mail_due"),
            models.Index(fields=["id"], condition=UNDELIVERED, name="mail_undelivered"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(message=None, follower=None)
                | Q(message=None, body="")
                | Q(follower=None, body=""),
                name="mail_has_one_source",
            )
        ]

    def __str__(self) -> str:
        return f"Mail for message {self.message_id}" if self.message_id else f"Mail {self.pk}"
