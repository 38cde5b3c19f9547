from typing import Any

from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from support import typed
from tickets.admin.base import TicketRecordAdmin


class KeyedBySession(TicketRecordAdmin):
    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        # A key that is a relation passes any number to SQLite, which fails on one that is too large.
        return super().get_object(request, object_id, from_field) if len(object_id) <= 18 else None


def quoted(citations: list[dict[str, str]]) -> str:
    return format_html_join("", "<p><b>{title}</b>: “{quote}”</p>", citations) or "-"


def as_text(value: object) -> str:
    return format_html_join("", "<div><code>{}</code></div>", zip(typed.named_values(value).split("\n")))


def as_typed(text: str) -> str:
    return format_html('<div class="typed" dir="auto">{}</div>', typed.render(text))
