"""Tool calls, and people's decisions on them."""

from collections.abc import Callable
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework import generics, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from agents.diagnosis.approvals import visible_calls
from agents.models import ToolCall
from support.api.auth import caller
from support.api.inputs import ANY_PARSER, Route, read_input
from support.api.pagination import NewestFirst
from tickets import access


class ToolCallSerializer(serializers.ModelSerializer[ToolCall]):
    """Only staff are given the fields from `source` to `decided_by`."""

    STAFF_ONLY = ["source", "ruling", "raised_because", "justification", "result", "error", "decided_by"]

    ticket = serializers.IntegerField(source="session.ticket_id")
    tool = serializers.CharField(source="tool_key")
    decided_by = serializers.EmailField(source="decided_by.email", allow_null=True, required=False)

    class Meta:
        model = ToolCall
        fields = [
            *["id", "ticket", "tool", "description", "summary", "risk", "arguments", "status"],
            *["source", "ruling", "raised_because", "justification", "result", "error", "decided_by"],
            *["created_at", "decided_at", "started_at", "finished_at"],
        ]
        extra_kwargs = {"source": {"required": False}, "ruling": {"required": False}}

    def to_representation(self, instance: ToolCall) -> dict[str, Any]:
        data = super().to_representation(instance)
        if caller(self.context["request"]).on_team:
            return data
        theirs = {name: value for name, value in data.items() if name not in self.STAFF_ONLY}
        return theirs | {"arguments": instance.customers_arguments}


class ToolCalls(Route, generics.ListAPIView[ToolCall]):
    """Every proposal, whatever became of it, newest first. Staff only."""

    queryset = ToolCall.objects.none()  # The API's schema reads the model from this.
    serializer_class = ToolCallSerializer
    pagination_class = NewestFirst
    filter_backends = [DjangoFilterBackend]
    filterset_fields = query_parameters = ["status", "risk", "source"]

    def get_queryset(self) -> QuerySet[ToolCall]:
        user = caller(self.request)
        access.require_team(user)
        return visible_calls(user).select_related("decided_by")


def decision_view(decide: Callable[..., None], summary: str) -> Callable[..., Any]:
    class Decision(Route):
        parser_classes = ANY_PARSER

        @extend_schema(summary=summary, request=None, responses=ToolCallSerializer)
        def post(self, request: Request, id: int) -> Response:
            """The ticket's customer decides a medium-risk call, and an approver a high-risk one."""
            user = caller(request)
            call = get_object_or_404(visible_calls(user), pk=id)
            read_input(request, None)
            decide(call=call, actor=user)
            return Response(ToolCallSerializer(call, context={"request": request}).data)

    return Decision.as_view()
