from typing import Any

from django.db import models
from django.db.models import OuterRef
from django.utils import timezone

from agents.models.sessions import Session
from support import languages, notices
from support.models import Product, User
from tickets.models import Ticket


class ChatQuerySet(models.QuerySet["Chat"]):
    def led_to(self, ticket: Ticket | OuterRef) -> "ChatQuerySet":
        """Selects the chat that the ticket was opened from. Chats linked later may be other customers'."""
        return self.filter(ticket=ticket).exclude(outcome=Chat.Outcome.LINKED)


class Chat(models.Model):
    """What a session with no ticket works on: a conversation, or a single question with a single result."""

    class Waiting(models.TextChoices):
        ANSWER = "answer"
        FEEDBACK = "feedback"
        CONSENT = "consent"
        LINK = "link"
        CONFIRM = "confirm"

    class Outcome(models.TextChoices):
        RESOLVED_BY_AGENT = "resolved_by_agent", "The customer accepted an answer"
        LINKED = "linked"
        FILED = "filed"
        ABORTED = "aborted"
        ANSWERED = "answered"  # Only a single question ends this way.

    session = models.OneToOneField(Session, on_delete=models.CASCADE, primary_key=True, related_name="chat")
    product = models.ForeignKey(Product, on_delete=models.PROTECT, related_name="+")
    customer = models.ForeignKey(User, on_delete=models.PROTECT, related_name="chats")
    question = models.TextField()
    language = models.CharField(
        max_length=languages.LONGEST_TAG,
        blank=True,
        help_text="The customer's, such as de. Empty if unknown.",
    )
    is_conversation = models.BooleanField(default=True)

    waiting_for = models.CharField(max_length=10, choices=Waiting, blank=True)
    prompt_id = models.BigIntegerField(null=True, blank=True, help_text="The step that it waits on.")
    draft = models.JSONField(null=True, blank=True, help_text="With subject, body and category.")
    result = models.JSONField(null=True, blank=True, help_text="A single question's.")
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    ticket = models.ForeignKey(
        Ticket,
        on_delete=models.SET_NULL,
        null=True,
        blank=True,
        related_name="chats",
        help_text="Opened from it, or linked.",
    )
    updated_at = models.DateTimeField(default=timezone.now)

    objects = ChatQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        indexes = [models.Index(fields=["updated_at"], condition=models.Q(outcome=""), name="chat_open")]

    def __str__(self) -> str:
        return f"Chat {self.pk}"

    @property
    def is_working(self) -> bool:
        return not (self.waiting_for or self.outcome)

    @property
    def is_filed(self) -> bool:
        return bool(self.ticket_id) and self.outcome != self.Outcome.LINKED

    @property
    def offers_ticket(self) -> bool:
        """Whether an Ask found a problem that needs a look-up or a fix."""
        return bool((self.result or {}).get("metadata", {}).get("offer_ticket"))

    def add_step(self, kind: "ChatStep.Kind", words: notices.Words, **fields: Any) -> "ChatStep":
        """Its notices are said in the chat's language."""
        text, parts = notices.compose(words, self.language)
        return self.steps.create(kind=kind, text=text, parts=parts, **fields)

    def shown_steps(self) -> models.QuerySet["ChatStep"]:
        """The customer never sees tools' results, and sees notices only in a conversation."""
        steps = self.steps.exclude(kind=ChatStep.Kind.RESULT).defer("data")
        return steps if self.is_conversation else steps.exclude(kind=ChatStep.Kind.NOTICE)


class ChatStep(models.Model):
    """Steps are written under the session's lock, so ids are in order and a stream can resume at one."""

    class Kind(models.TextChoices):
        CUSTOMER = "customer"
        ACTIVITY = "activity"
        RESULT = "result"
        QUESTION = "question"
        SOLUTION = "solution"
        CONSENT = "consent"
        LINK = "link"
        DRAFT = "draft"
        NOTICE = "notice"

    chat = models.ForeignKey(Chat, on_delete=models.CASCADE, related_name="steps")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(blank=True)
    parts = models.JSONField(default=list, blank=True, help_text="The text's paragraphs, if any is a notice.")
    citations = models.JSONField(
        default=list, blank=True, help_text="Key, title, quote; url if from the web."
    )
    action = models.CharField(max_length=30, blank=True, help_text="The supervisor's, that it belongs to.")
    data = models.JSONField(
        default=dict, blank=True, help_text="For the agent and staff, never the customer."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_kind_display()

    def text_in(self, language: str) -> str:
        """Returns the text with our notices in that language. Anyone else's words stay as they were sent."""
        return notices.reword(self.parts, language) if self.parts else self.text

    @property
    def was_typed(self) -> bool:
        """Whether the customer typed this, rather than pressing a button."""
        return bool(self.data.get("typed"))


SPOKEN = [ChatStep.Kind.CUSTOMER, ChatStep.Kind.QUESTION, ChatStep.Kind.SOLUTION]
