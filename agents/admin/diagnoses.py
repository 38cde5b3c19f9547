from django.contrib import admin

from agents.admin.display import quoted
from agents.models import Diagnosis
from tickets.admin.base import TicketRecordAdmin


@admin.register(Diagnosis)
class DiagnosisAdmin(TicketRecordAdmin):
    ticket_paths = ["session__ticket"]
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
        return quoted(diagnosis.citations)
