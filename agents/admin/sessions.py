from typing import Any

from django.contrib import admin
from django.db.models import QuerySet, Sum
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

from agents.admin.display import as_code, as_typed, shown
from agents.admin.records import CallColumns
from agents.models import (
    Diagnosis,
    Escalation,
    Evidence,
    Interaction,
    ModelCall,
    Problem,
    Session,
    Suggestion,
    ToolCall,
    Walk,
)
from agents.models.domains import PLAYGROUND, TRANSLATOR
from support.admin import ReadOnly
from tickets.admin.base import TicketRecordAdmin


class EscalationInline(ReadOnly, admin.StackedInline[Escalation, Session]):
    model = Escalation
    extra = 0  # A one-to-one inline offers a blank form even with no permission to add.
    fields = ["reason", "detail", "actor", "created_at"]


class SuggestionInline(ReadOnly, admin.StackedInline[Suggestion, Session]):
    model = Suggestion
    extra = 0
    fields = ["body", "outcome", "decided_by", "decided_at"]


class ProblemInline(ReadOnly, admin.TabularInline[Problem, Session]):
    model = Problem
    fields = ["summary", "kind", "phase", "questions", "fixed_at"]


class InteractionInline(ReadOnly, admin.TabularInline[Interaction, Session]):
    model = Interaction
    fields = ["kind", "said", "created_at"]
    readonly_fields = ["said"]

    said = shown("text", as_typed)

    def get_queryset(self, request: HttpRequest) -> QuerySet[Interaction]:
        return super().get_queryset(request).select_related("message")


class DiagnosisInline(ReadOnly, admin.TabularInline[Diagnosis, Session]):
    model = Diagnosis
    fields = ["summary", "severity", "band", "decision", "created_at"]
    show_change_link = True


class ModelCallInline(ReadOnly, admin.TabularInline[ModelCall, Session]):
    model = ModelCall
    fields = [
        *["purpose", "model", "input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens"],
        *["took", "error"],
    ]
    readonly_fields = ["took"]

    def took(self, call: ModelCall) -> str:
        return f"{call.seconds:.1f} s"


class ToolCallInline(ReadOnly, CallColumns, admin.TabularInline[ToolCall, Session]):
    model = ToolCall
    fields = [
        *["source", "summary", "risk_level", "exact_arguments"],
        *["ruling", "decided_by", "as_a_check", "error"],
    ]
    readonly_fields = ["risk_level", "exact_arguments", "as_a_check"]
    show_change_link = True

    def get_queryset(self, request: HttpRequest) -> QuerySet[ToolCall]:
        return super().get_queryset(request).select_related("decided_by", "as_check")


class WalkInline(ReadOnly, admin.TabularInline[Walk, Session]):
    model = Walk
    fields = ["steps_taken", "outcome"]
    readonly_fields = ["steps_taken"]
    verbose_name_plural = "runbook walks"

    def steps_taken(self, walk: Walk) -> str:
        return format_html_join("", "<div>{}</div>", zip(walk.steps.all())) or "-"


def _as_proof(evidence: Evidence) -> str:
    before, after, said = evidence.before, evidence.after, evidence.customer_message
    parts = [
        (f"Check of {after.problem_type}", f"{after.call.tool_key} passes when {after.condition}"),
        ("Failed before the fix" if evidence.fixed_at else "Failed at first", as_code(before.call.result)),
        ("The fix", evidence.fix),
        ("The customer said", as_typed(said.body) if said else ""),
        ("Passed after the fix" if evidence.fixed_at else "Passed with no fix", as_code(after.call.result)),
    ]
    return format_html_join("", "<div><b>{}:</b> {}</div>", (part for part in parts if part[1]))


@admin.register(Session)
class SessionAdmin(TicketRecordAdmin):
    ticket_paths = ["ticket", "article_request__ticket", "translation_request__ticket"]
    fields = ["works_on", "agent", "trigger", "status", "proof", "tokens", "started_at", "ended_at", "due_at"]
    inlines = [
        EscalationInline,
        SuggestionInline,
        ProblemInline,
        InteractionInline,
        DiagnosisInline,
        WalkInline,
        ToolCallInline,
        ModelCallInline,
    ]
    list_display = ["id", "works_on", "agent", "status", "escalation", "tokens", "started_at"]
    list_filter = [
        "status",
        "agent",
        "trigger",
        "escalation__reason",
        "suggestion__outcome",
        "ticket__product",
    ]
    list_select_related = [
        "ticket",
        "chat",
        "escalation",
        "article_request__ticket",
        "translation_request__ticket",
    ]
    ordering = ["-id"]
    search_fields = ["ticket__subject", "=ticket__id", "chat__question"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        sessions = super().get_queryset(request).exclude(agent=PLAYGROUND)
        return sessions.annotate(tokens=Sum("model_calls__budget_tokens", default=0))

    def get_inlines(self, request: HttpRequest, obj: Session | None) -> Any:
        return self.inlines if obj and obj.ticket_id else [ModelCallInline]

    @admin.display(description="ticket or chat", ordering="ticket")
    def works_on(self, session: Session) -> str:
        if session.ticket:
            return format_html('<a href="{}">{}</a>', session.ticket.get_absolute_url(), session.ticket)
        if session.writes_article:
            ticket = session.article_request.ticket
            return format_html('An article from <a href="{}">{}</a>', ticket.get_absolute_url(), ticket)
        if session.agent == TRANSLATOR:
            ticket = session.translation_request.ticket
            return format_html('A translation on <a href="{}">{}</a>', ticket.get_absolute_url(), ticket)
        address = reverse("admin:agents_chat_change", args=[session.pk])
        return format_html('<a href="{}">{}</a>', address, session.chat)

    @admin.display(description="evidence")
    def proof(self, session: Session) -> str:
        problems = session.problems.exclude(evidence=None)
        evidence = [problem.evidence for problem in problems.select_related("evidence") if problem.evidence]
        return format_html_join(mark_safe("<br>"), "{}", zip(map(_as_proof, evidence))) or "-"

    @admin.display(ordering="tokens")
    def tokens(self, session: Session) -> str:
        return f"{session.tokens:,}"  # type: ignore[attr-defined]
