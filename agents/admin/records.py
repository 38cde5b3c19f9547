"""Read-only pages for what the AI did. A session's own page is in `sessions`."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.utils.text import Truncator

from agents.admin.display import as_code, as_code_if_any, as_quotes, as_typed, shown
from agents.models import ArticleRequest, Chat, ChatStep, Check, Diagnosis, ToolCall
from support.admin import ReadOnly
from tickets.admin.base import TicketRecordAdmin


@admin.register(Diagnosis)
class DiagnosisAdmin(TicketRecordAdmin):
    ticket_paths = ["session__ticket"]
    fields = [
        *["session", "problem_type", "kind", "feature", "summary", "severity", "possible_causes"],
        *["other_problems", "quotes", "grounding_faults", "retrieved", "reading", "small_talk"],
        *["confidence", "threshold_low", "threshold_high", "band", "decision", "model", "created_at"],
    ]
    list_display = ["__str__", "session", "band", "decision", "severity", "model", "created_at"]
    list_filter = ["band", "decision", "severity", "session__ticket__product"]
    list_select_related = ["session"]
    ordering = ["-id"]
    search_fields = ["problem_type", "summary"]

    quotes = shown("citations", as_quotes, "quotes")


class CallColumns:
    risk_level = shown("risk", str.capitalize)
    exact_arguments = shown("arguments", as_code_if_any)

    @admin.display(description="result")
    def exact_result(self, call: ToolCall) -> str:
        return "-" if call.result is None else as_code(call.result)

    @admin.display(description="check")
    def as_a_check(self, call: ToolCall) -> str:
        check: Check | None = getattr(call, "as_check", None)
        return f"{check} ({check.condition})" if check else "-"


@admin.register(ToolCall)
class ToolCallAdmin(CallColumns, TicketRecordAdmin):
    ticket_paths = ["session__ticket"]
    fields = [
        *["session", "diagnosis", "source", "tool_key", "description", "summary"],
        *["risk", "raised_because", "read_only", "exact_arguments", "exact_inputs", "justification"],
        *["ruling", "status", "decided_by", "decided_at"],
        *["exact_result", "its_links", "as_a_check", "error", "idempotency_key"],
        *["created_at", "started_at", "finished_at"],
    ]
    list_display = [
        *["tool_key", "summary", "status", "risk_level"],
        *["source", "session", "decided_by", "created_at"],
    ]
    list_filter = ["status", "risk", "source", "ruling", "session__ticket__product"]
    list_select_related = ["session", "decided_by"]
    ordering = ["-id"]
    search_fields = ["tool_key", "=session__ticket__id"]

    exact_inputs = shown("inputs", as_code_if_any)
    its_links = shown("links", as_code_if_any)


class KeyedBySession(TicketRecordAdmin):
    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Any:
        # A key that is a relation passes any number to SQLite, which fails on one that is too large.
        return super().get_object(request, object_id, from_field) if len(object_id) <= 18 else None


@admin.register(ArticleRequest)
class ArticleRequestAdmin(KeyedBySession):
    fields = ["ticket", "actor", "article", "failure", "session"]
    list_display = ["__str__", "article", "article__status", "failure", "actor"]
    list_filter = ["article__status", "ticket__product"]
    list_select_related = ["article", "actor"]
    ordering = ["-pk"]


class ChatStepInline(ReadOnly, admin.TabularInline[ChatStep, Chat]):
    model = ChatStep
    fields = ["action", "said", "quotes", "details", "created_at"]
    readonly_fields = ["said", "quotes", "details"]
    verbose_name_plural = "steps"

    said = shown("text", as_typed)
    quotes = shown("citations", as_quotes, "quotes")
    details = shown("data", as_code_if_any, "details")


@admin.register(Chat)
class ChatAdmin(KeyedBySession):
    fields = [
        *["session", "customer", "product", "its_question", "waiting_for", "outcome", "ticket"],
        *["its_draft", "its_result", "updated_at"],
    ]
    inlines = [ChatStepInline]
    list_display = [
        "__str__",
        "opening",
        "session__agent",
        "customer",
        "waiting_for",
        "outcome",
        "updated_at",
    ]
    list_filter = ["session__agent", "outcome", "session__trigger", "product"]
    list_select_related = ["session", "customer"]
    ordering = ["-pk"]
    search_fields = ["question", "customer__email"]

    its_question = shown("question", as_typed)
    its_draft = shown("draft", as_code_if_any)
    its_result = shown("result", as_code_if_any)

    @admin.display(description="question")
    def opening(self, chat: Chat) -> str:
        return Truncator(chat.question).chars(80)
