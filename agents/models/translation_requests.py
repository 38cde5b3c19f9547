from django.db import models

from agents.models.sessions import Session
from support import languages
from support.models import User
from tickets.models import Ticket


class TranslationRequest(models.Model):
    """Staff ask to read a thread, or to send a reply, in translation.

    Its session has no ticket, so it can run beside the ticket's own.
    """

    session = models.OneToOneField(
        Session, on_delete=models.CASCADE, primary_key=True, related_name="translation_request"
    )
    ticket = models.ForeignKey(Ticket, on_delete=models.CASCADE, related_name="translation_requests")
    actor = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    language = models.CharField(max_length=languages.LONGEST_TAG, help_text="It is translated into this.")
    reply = models.TextField(blank=True, help_text="Empty for a thread, whose messages get the translations.")
    translation = models.TextField(blank=True)
    differences = models.JSONField(default=list, blank=True, help_text="Links and figures in only one text.")
    failure = models.TextField(blank=True)
    is_discarded = models.BooleanField(default=False)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Translation on ticket {self.ticket_id}"
