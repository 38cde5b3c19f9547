from django.conf import settings
from django.contrib import admin
from django.db.models import QuerySet, Sum
from django.forms import ModelForm
from django.http import HttpRequest
from django.utils.html import format_html, format_html_join

from agents import actions
from agents.models import Diagnosis, Escalation, Interaction, ModelCall, Session
from policies.admin import SingletonAdmin
from policies.models import KillSwitch
from support.admin import NoRevert, ReadOnly, ReadOnlyAdmin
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


@admin.register(Session)
class SessionAdmin(ReadOnlyAdmin):
    fields = ["on_ticket", "agent", "trigger", "status", "tokens", "started_at", "ended_at", "due_at"]
    inlines = [EscalationInline, InteractionInline, DiagnosisInline, ModelCallInline]
    list_display = ["id", "on_ticket", "status", "escalation", "tokens", "started_at"]
    list_filter = ["status", "escalation__reason", "ticket__product"]
    list_select_related = ["ticket", "escalation"]
    ordering = ["-id"]
    search_fields = ["ticket__subject", "=ticket__id"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Session]:
        return super().get_queryset(request).annotate(tokens=Sum("model_calls__budget_tokens", default=0))

    @admin.display(description="ticket", ordering="ticket")
    def on_ticket(self, session: Session) -> str:
        return format_html('<a href="{}">{}</a>', session.ticket.get_absolute_url(), session.ticket)

    @admin.display(ordering="tokens")
    def tokens(self, session: Session) -> str:
        return f"{session.tokens:,}"  # type: ignore[attr-defined]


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
        return format_html_join("", "<p><b>{title}</b>: “{quote}”</p>", diagnosis.citations) or "-"
