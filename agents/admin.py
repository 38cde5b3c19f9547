from typing import Any

from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet, Sum
from django.forms import ModelForm
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html, format_html_join
from django.utils.text import Truncator

from agents import actions
from agents.models import (
    Chat,
    ChatStep,
    Check,
    Diagnosis,
    Escalation,
    Interaction,
    ModelCall,
    Session,
    Suggestion,
    ToolCall,
    Walk,
)
from agents.templatetags.ai import named_values
from policies.models import KillSwitch
from support.admin import NoRevert, ReadOnly, ReadOnlyAdmin, SingletonAdmin
from support.models import SignedInRequest


@admin.register(KillSwitch)
class KillSwitchAdmin(NoRevert, SingletonAdmin):
    fields = ["state", "on", "reason", "flipped_by", "flipped_at"]
    readonly_fields = ["state", "flipped_by", "flipped_at"]

    def state(self, switch: KillSwitch) -> str:
        if settings.HELPDESK_AGENT_KILL_SWITCH:
            return (
                "HELPDESK_AGENT_KILL_SWITCH is set, so the AI stays stopped whatever you save here. "
                "Unset it and restart to let the AI work."
            )
        return "The AI is stopped." if KillSwitch.stops_the_ai() else "The AI is running."

    def save_model(
        self, request: SignedInRequest, obj: KillSwitch, form: ModelForm[KillSwitch], change: bool
    ) -> None:
        actions.set_kill_switch(on=obj.on, reason=obj.reason, by=request.user.email, actor=request.user)


class EscalationInline(ReadOnly, admin.StackedInline[Escalation, Session]):
    model = Escalation
    extra = 0  # a one-to-one inline offers a blank form even with no permission to add
    fields = ["reason", "detail", "actor", "created_at"]


class SuggestionInline(ReadOnly, admin.StackedInline[Suggestion, Session]):
    model = Suggestion
    extra = 0
    fields = ["body", "outcome", "decided_by", "decided_at"]


class InteractionInline(ReadOnly, admin.TabularInline[Interaction, Session]):
    model = Interaction
    fields = ["kind", "text", "created_at"]
    readonly_fields = ["text"]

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


class CallColumns:
    @admin.display(description="risk")
    def risk_level(self, call: ToolCall) -> str:
        return call.risk.capitalize()

    @admin.display(description="arguments")
    def exact_arguments(self, call: ToolCall) -> str:
        return _as_text(call.arguments) if call.arguments else "-"

    @admin.display(description="result")
    def exact_result(self, call: ToolCall) -> str:
        return "-" if call.result is None else _as_text(call.result)

    @admin.display(description="check")
    def as_a_check(self, call: ToolCall) -> str:
        check: Check | None = getattr(call, "as_check", None)
        return f"{check} ({check.condition})" if check else "-"


class ToolCallInline(ReadOnly, CallColumns, admin.TabularInline[ToolCall, Session]):
    model = ToolCall
    fields = ["source", "risk_level", "exact_arguments", "ruling", "decided_by", "as_a_check", "error"]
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


@admin.register(Session)
class SessionAdmin(ReadOnlyAdmin):
    fields = [
        "works_on",
        "agent",
        "trigger",
        "status",
        "proof",
        "tokens",
        "started_at",
        "ended_at",
        "due_at",
    ]
    inlines = [
        EscalationInline,
        SuggestionInline,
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
    list_select_related = ["ticket", "chat", "escalation"]
    ordering = ["-id"]
    search_fields = ["ticket__subject", "=ticket__id", "chat__question"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        return super().get_queryset(request).annotate(tokens=Sum("model_calls__budget_tokens", default=0))

    def get_inlines(self, request: HttpRequest, obj: Session | None) -> Any:
        return self.inlines if obj and obj.ticket_id else [ModelCallInline]

    @admin.display(description="ticket or chat", ordering="ticket")
    def works_on(self, session: Session) -> str:
        if session.ticket:
            return format_html('<a href="{}">{}</a>', session.ticket.get_absolute_url(), session.ticket)
        address = reverse("admin:agents_chat_change", args=[session.pk])
        return format_html('<a href="{}">{}</a>', address, session.chat)

    @admin.display(description="evidence")
    def proof(self, session: Session) -> str:
        if not (evidence := session.evidence):
            return "-"
        before, after, said = evidence.before, evidence.after, evidence.customer_message
        parts = [
            ("Check", f"{after.call.tool_key} passes when {after.condition}"),
            ("Failed before the fix", _as_text(before.call.result)),
            ("The fix", evidence.fix),
            ("The customer said", said.body if said else "-"),
            ("Passed after the fix", _as_text(after.call.result)),
        ]
        return format_html_join("", "<div><b>{}:</b> {}</div>", parts)

    @admin.display(ordering="tokens")
    def tokens(self, session: Session) -> str:
        return f"{session.tokens:,}"  # type: ignore[attr-defined]


class ChatStepInline(ReadOnly, admin.TabularInline[ChatStep, Chat]):
    model = ChatStep
    fields = ["action", "text", "quotes", "details", "created_at"]
    readonly_fields = ["quotes", "details"]
    verbose_name_plural = "steps"

    def quotes(self, step: ChatStep) -> str:
        return _quotes(step.citations)

    def details(self, step: ChatStep) -> str:
        return _as_text(step.data) if step.data else "-"


@admin.register(Chat)
class ChatAdmin(ReadOnlyAdmin):
    fields = [
        *["session", "customer", "product", "question", "waiting_for", "outcome", "ticket"],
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

    def get_object(self, request: HttpRequest, object_id: str, from_field: str | None = None) -> Chat | None:
        # A key that is a relation passes any number to SQLite, which fails on one that is too large.
        return super().get_object(request, object_id, from_field) if len(object_id) <= 18 else None

    @admin.display(description="question")
    def opening(self, chat: Chat) -> str:
        return Truncator(chat.question).chars(80)

    @admin.display(description="draft")
    def its_draft(self, chat: Chat) -> str:
        return _as_text(chat.draft) if chat.draft else "-"

    @admin.display(description="result")
    def its_result(self, chat: Chat) -> str:
        return _as_text(chat.result) if chat.result else "-"


@admin.register(Diagnosis)
class DiagnosisAdmin(ReadOnlyAdmin):
    fields = [
        *["session", "problem_type", "feature", "summary", "severity", "possible_causes", "other_problems"],
        *["quotes", "grounding_faults", "retrieved", "reading"],
        *["confidence", "threshold_low", "threshold_high", "band", "decision", "model", "created_at"],
    ]
    list_display = ["__str__", "session", "band", "decision", "severity", "model", "created_at"]
    list_filter = ["band", "decision", "severity", "session__ticket__product"]
    list_select_related = ["session"]
    ordering = ["-id"]
    search_fields = ["problem_type", "summary"]

    def quotes(self, diagnosis: Diagnosis) -> str:
        return _quotes(diagnosis.citations)


@admin.register(ToolCall)
class ToolCallAdmin(CallColumns, ReadOnlyAdmin):
    fields = [
        *["session", "diagnosis", "source", "tool_key", "description", "risk", "read_only"],
        *["exact_arguments", "justification", "ruling", "status", "decided_by", "decided_at"],
        *[
            "exact_result",
            "as_a_check",
            "error",
            "idempotency_key",
            "created_at",
            "started_at",
            "finished_at",
        ],
    ]
    list_display = ["tool_key", "status", "risk_level", "source", "session", "decided_by", "created_at"]
    list_filter = ["status", "risk", "source", "ruling", "session__ticket__product"]
    list_select_related = ["session", "decided_by"]
    ordering = ["-id"]
    search_fields = ["tool_key", "=session__ticket__id"]


def _quotes(citations: list[dict[str, str]]) -> str:
    return format_html_join("", "<p><b>{title}</b>: “{quote}”</p>", citations) or "-"


def _as_text(value: object) -> str:
    return format_html_join("", "<div><code>{}</code></div>", zip(named_values(value).split("\n")))
