from django.contrib import admin

from agents.admin.display import as_text
from agents.models import Check, ToolCall
from tickets.admin.base import TicketRecordAdmin


class CallColumns:
    @admin.display(description="risk")
    def risk_level(self, call: ToolCall) -> str:
        return call.risk.capitalize()

    @admin.display(description="arguments")
    def exact_arguments(self, call: ToolCall) -> str:
        return as_text(call.arguments) if call.arguments else "-"

    @admin.display(description="result")
    def exact_result(self, call: ToolCall) -> str:
        return "-" if call.result is None else as_text(call.result)

    @admin.display(description="check")
    def as_a_check(self, call: ToolCall) -> str:
        check: Check | None = getattr(call, "as_check", None)
        return f"{check} ({check.condition})" if check else "-"


@admin.register(ToolCall)
class ToolCallAdmin(CallColumns, TicketRecordAdmin):
    ticket_paths = ["session__ticket"]
    fields = [
        *["session", "diagnosis", "source", "tool_key", "description", "risk", "read_only"],
        *["exact_arguments", "justification", "ruling", "status", "decided_by", "decided_at"],
        *["exact_result", "as_a_check", "error", "idempotency_key"],
        *["created_at", "started_at", "finished_at"],
    ]
    list_display = ["tool_key", "status", "risk_level", "source", "session", "decided_by", "created_at"]
    list_filter = ["status", "risk", "source", "ruling", "session__ticket__product"]
    list_select_related = ["session", "decided_by"]
    ordering = ["-id"]
    search_fields = ["tool_key", "=session__ticket__id"]
