from functools import lru_cache
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.safestring import SafeString, mark_safe

from support import markdown, notices, typed
from support.models import User
from tickets import terms
from tickets.models.rendering import RenderedBody
from tickets.models.search import Searched, SearchEntry
from tickets.models.tickets import Party, Ticket

# A thread is polled, and its notices recur, so what is reworded for a page is seldom new.
_render_reworded = lru_cache(maxsize=512)(markdown.render)


class Message(Searched):
    searched_fields = {"body", "quoted", "internal"}

    ticket = models.ForeignKey(Ticket, on_delete=models.CASCADE, related_name="messages")
    author = models.ForeignKey(User, on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    author_role = models.CharField(max_length=10, choices=Party)
    body = models.TextField()
    parts = models.JSONField(default=list, blank=True, help_text="The body's paragraphs, if any is a notice.")
    html = RenderedBody(default="", editable=False)
    quoted = models.TextField(blank=True, help_text="The earlier mail that a mailed message ended with.")
    verbatim = models.TextField(blank=True, db_default="", help_text="Plain text, shown below the body.")
    translation = models.TextField(blank=True, db_default="", help_text="In English, for the team alone.")
    internal = models.BooleanField(default=False)
    offers_solution = models.BooleanField(default=False)
    citations = models.JSONField(default=list, blank=True, help_text="Each with key, title and quote.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=~Q(internal=True, author_role=Party.CUSTOMER), name="customers_write_no_notes"
            )
        ]

    def __str__(self) -> str:
        return f"{'Note' if self.internal else 'Message'} {self.pk} on ticket {self.ticket_id}"

    def save(self, **kwargs: Any) -> None:
        if "body" in (fields := kwargs.get("update_fields") or ()):
            kwargs["update_fields"] = [*fields, "html"]
        super().save(**kwargs)

    def body_in(self, language: str) -> str:
        """Returns the body with our notices in that language. Anyone else's words stay as they were sent."""
        return notices.reword(self.parts, language) if self.parts else self.body

    def as_html(self, language: str | None = None) -> SafeString:
        """With no language, it is the message as it was sent."""
        body = self.body if language is None else self.body_in(language)
        if self.author_role == Party.CUSTOMER:
            return typed.render(body)
        if body != self.body:
            return _render_reworded(body)
        return mark_safe(self.html) or markdown.render(body)

    def as_plain_text(self, language: str | None = None) -> str:
        body = self.body if language is None else self.body_in(language)
        return body if self.author_role == Party.CUSTOMER else markdown.to_plain_text(body)

    def search_entry(self) -> SearchEntry:
        stored = terms.to_store(f"{self.body}\n{self.quoted}")  # a forwarded mail is all quotation
        return SearchEntry(ticket_id=self.ticket_id, message=self, internal=self.internal, terms=stored)
