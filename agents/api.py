"""What the AI did on a ticket, for staff."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from agents.models import Diagnosis, Escalation, Session
from support.api.auth import caller
from tickets import access

TOKEN_COUNTS = ["input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens", "budget_tokens"]


class DiagnosisSerializer(serializers.ModelSerializer[Diagnosis]):
    class Meta:
        model = Diagnosis
        exclude = ["session"]


class EscalationSerializer(serializers.ModelSerializer[Escalation]):
    """Beside these stand the hand-off's parts: problem, advice, diagnosis, questions, solutions, articles."""

    class Meta:
        model = Escalation
        fields = ["reason", "detail", "created_at"]

    def to_representation(self, instance: Escalation) -> dict[str, Any]:
        return instance.summary | super().to_representation(instance)


class SessionSerializer(serializers.ModelSerializer[Session]):
    diagnoses = DiagnosisSerializer(many=True)
    # No agent calls a tool or walks a runbook yet, so a session has neither and the default holds.
    tool_calls = serializers.ListField(child=serializers.DictField(), default=list)
    steps = serializers.ListField(child=serializers.DictField(), default=list)
    escalation = EscalationSerializer(allow_null=True)
    usage = serializers.SerializerMethodField()

    class Meta:
        model = Session
        fields = [
            *["id", "ticket", "agent", "trigger", "status", "started_at", "ended_at"],
            *["diagnoses", "tool_calls", "steps", "escalation", "usage"],
        ]

    def get_usage(self, session: Session) -> dict[str, int]:
        calls = list(session.model_calls.values(*TOKEN_COUNTS))
        return {"model_calls": len(calls)} | {
            name: sum(call[name] for call in calls) for name in TOKEN_COUNTS
        }


class LatestSession(APIView):
    @extend_schema(responses=SessionSerializer)
    def get(self, request: Request, id: int) -> Response:
        """The AI's latest session on a ticket. Staff only."""
        user = caller(request)
        ticket = access.get_ticket(user, id)
        access.require_team(user)
        session = ticket.sessions.last()
        if session is None:
            raise NotFound("The AI has not worked on this ticket, so it has no session.")
        return Response(SessionSerializer(session).data)
