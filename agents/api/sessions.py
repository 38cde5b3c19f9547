"""What the AI did on a ticket, for staff."""

from typing import Any

from django.db.models import Prefetch
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api.calls import ToolCallSerializer
from agents.diagnosis.drafts.review import Review
from agents.models import (
    Check,
    Diagnosis,
    Escalation,
    Evidence,
    Problem,
    Session,
    StepRecord,
    Suggestion,
    ToolCall,
)
from agents.models.domains import DIAGNOSIS, DRAFTER, READER
from agents.models.problems import FINAL_PHASES
from policies.outcomes import Verdict
from runbooks.steps import KINDS
from support.api.auth import caller
from support.api.inputs import Route
from support.errors import Refused
from tickets import access

TOKEN_COUNTS = ["input_tokens", "cache_write_tokens", "cache_read_tokens", "output_tokens", "budget_tokens"]


class DiagnosisSerializer(serializers.ModelSerializer[Diagnosis]):
    class Meta:
        model = Diagnosis
        exclude = ["session"]


class EscalationSerializer(serializers.ModelSerializer[Escalation]):
    """Beside these stand the hand-off's parts, such as `problem`, `advice`, `questions` and `steps`."""

    class Meta:
        model = Escalation
        fields = ["reason", "detail", "created_at"]

    def to_representation(self, instance: Escalation) -> dict[str, Any]:
        return instance.summary | super().to_representation(instance)


class StepSerializer(serializers.ModelSerializer[StepRecord]):
    """`runbook` and `version` are the walk's, also for a step of a runbook that it has called."""

    id = serializers.CharField(source="step_id")
    kind = serializers.ChoiceField(list(KINDS))
    called_runbook = serializers.CharField(allow_blank=True, help_text="The step's own, if it was called.")
    value = serializers.JSONField(
        source="collected", allow_null=True, help_text="What was collected, or the items of `each`."
    )
    runbook = serializers.CharField(source="walk.version.runbook.key")
    version = serializers.IntegerField(source="walk.version.number")

    class Meta:
        model = StepRecord
        fields = [
            *["id", "kind", "outcome", "answer", "value", "quote", "runbook", "version", "called_runbook"],
            *["call", "item_calls", "due_at", "created_at"],
        ]


class CheckSerializer(serializers.ModelSerializer[Check]):
    tool = serializers.CharField(source="call.tool_key")
    verdict = serializers.ChoiceField(Verdict.choices, source="call.verdict")
    result = serializers.JSONField(source="call.result", allow_null=True)
    finished_at = serializers.DateTimeField(source="call.finished_at", allow_null=True)

    class Meta:
        model = Check
        fields = [
            "id",
            "call",
            "tool",
            "problem_type",
            "phase",
            "condition",
            "verdict",
            "result",
            "finished_at",
        ]


class EvidenceSerializer(serializers.ModelSerializer[Evidence]):
    """`fixed_at` is null if the problem went before any fix. `customer_said` is null unless they said so."""

    before = CheckSerializer()
    after = CheckSerializer()
    customer_said = serializers.CharField(source="customer_message.body", allow_null=True)

    class Meta:
        model = Evidence
        fields = ["before", "fix", "fixed_at", "after", "customer_said"]


class ProblemSerializer(serializers.ModelSerializer[Problem]):
    outcome = serializers.ChoiceField([phase.value for phase in FINAL_PHASES], allow_null=True)
    evidence = EvidenceSerializer(allow_null=True)

    class Meta:
        model = Problem
        fields = ["id", "problem_type", "kind", "summary", "outcome", "evidence"]


class SuggestionSerializer(serializers.ModelSerializer[Suggestion]):
    is_outdated = serializers.SerializerMethodField()

    class Meta:
        model = Suggestion
        fields = ["id", "body", "citations", "outcome", "is_outdated", "decided_at", "message"]

    def get_is_outdated(self, suggestion: Suggestion) -> bool:
        product_id = suggestion.session.its_ticket.product_id
        return suggestion.is_pending and bool(Review(suggestion, product_id=product_id).why_outdated)


class SessionSerializer(serializers.ModelSerializer[Session]):
    problems = ProblemSerializer(many=True)
    diagnoses = DiagnosisSerializer(many=True)
    tool_calls = ToolCallSerializer(many=True)
    steps = serializers.SerializerMethodField()
    checks = serializers.SerializerMethodField()
    evidence = EvidenceSerializer(allow_null=True, help_text="The latest. Each problem has its own.")
    escalation = EscalationSerializer(allow_null=True)
    suggestion = SuggestionSerializer(allow_null=True)
    usage = serializers.SerializerMethodField()

    class Meta:
        model = Session
        fields = [
            *["id", "ticket", "agent", "trigger", "status", "started_at", "ended_at", "problems"],
            *["diagnoses", "tool_calls", "steps", "checks", "evidence", "escalation", "suggestion", "usage"],
        ]

    @extend_schema_field(StepSerializer(many=True))
    def get_steps(self, session: Session) -> Any:
        walks = session.walks.select_related("version__runbook").prefetch_related("steps")
        return StepSerializer([record for walk in walks for record in walk.steps.all()], many=True).data

    @extend_schema_field(CheckSerializer(many=True))
    def get_checks(self, session: Session) -> Any:
        checks = Check.objects.filter(call__session=session).select_related("call")
        return CheckSerializer(checks, many=True).data

    def get_usage(self, session: Session) -> dict[str, int]:
        calls = list(session.model_calls.values(*TOKEN_COUNTS))
        totals = {name: sum(call[name] for call in calls) for name in TOKEN_COUNTS}
        return {"model_calls": len(calls), **totals}


class LatestSession(Route):
    query_parameters = ["agent"]

    @extend_schema(
        parameters=[
            OpenApiParameter("agent", description="Only this agent's: `diagnosis`, `draft` or `reader`.")
        ],
        responses=SessionSerializer,
    )
    def get(self, request: Request, id: int) -> Response:
        """The AI's latest session on a ticket. Staff only."""
        user = caller(request)
        ticket = access.get_ticket(user, id)
        access.require_team(user)
        calls = Prefetch("tool_calls", ToolCall.objects.select_related("decided_by"))
        proofs = ["evidence__before__call", "evidence__after__call", "evidence__customer_message"]
        problems = Prefetch("problems", Problem.objects.select_related(*proofs))
        sessions = ticket.sessions.prefetch_related(calls, problems)
        if agent := request.query_params.get("agent"):
            if agent not in (DIAGNOSIS, DRAFTER, READER):
                raise Refused(f"A ticket's agent is {DIAGNOSIS}, {DRAFTER} or {READER}.")
            sessions = sessions.filter(agent=agent)
        else:
            sessions = sessions.exclude(agent=READER)
        session = sessions.last()
        if session is None:
            raise NotFound("The AI has not worked on this ticket, so it has no session.")
        return Response(SessionSerializer(session, context={"request": request}).data)
