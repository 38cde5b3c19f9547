from django.urls import path

from agents.api import calls, pending, sessions
from agents.tools import decisions
from tickets.api.views import action_view

urlpatterns = [
    path("tickets/<int:id>/session", sessions.LatestSession.as_view()),
    path(
        "tickets/<int:id>/answer",
        action_view(
            pending.answer, "Answer a runbook's question", takes=pending.AnswerSerializer, staff_only=False
        ),
    ),
    path("tool-calls", calls.ToolCalls.as_view()),
    path("tool-calls/<int:id>/approve", calls.decision_view(decisions.approve, "Let a waiting call run")),
    path("tool-calls/<int:id>/reject", calls.decision_view(decisions.reject, "Refuse a waiting call")),
]
