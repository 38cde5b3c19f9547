"""The routes that answer in one go. They stay up when the helpdesk agent is disabled or killed."""

from functools import partial
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api import streams, waiting
from agents.api.serializers import DraftSerializer, NewDraftSerializer, QuestionSerializer
from agents.chats import actions as chats
from agents.chats.ask import one_shots
from agents.grounding.conversation import PromptMessage
from agents.grounding.source_links import SourceLinks
from agents.models import Chat
from agents.models.domains import KB_ANSWER
from support import limits
from support.api.auth import caller
from support.api.inputs import (
    BoundedListField,
    Input,
    ProductField,
    Route,
    TextField,
    probably_meant,
    read_input,
    refuse_unknown,
)
from tickets.api import idempotency
from tickets.api.serializers import CitationSerializer, TicketDetailSerializer
from tickets.api.views import show_ticket
from tickets.models import Channel, Party

MOST_MESSAGES = 200
ROLES = {"user": Party.CUSTOMER, "assistant": Party.AI} | {party.value: party for party in Party}


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "object", "additionalProperties": True}]})
class MessageField(serializers.Field):
    def to_internal_value(self, data: object) -> PromptMessage | None:
        given = {"content": data} if isinstance(data, str) else data
        if not isinstance(given, dict):
            raise serializers.ValidationError("A message is a string, or an object with role and content.")
        # A message may have any other field, but a misspelt `internal` would let a note in.
        refuse_unknown((name for name in given if probably_meant(name, ["internal"])), ["internal"])
        if given.get("internal"):
            return None  # A staff note must not end up in a customer's ticket.
        role = given.get("role") or given.get("author_role") or Party.CUSTOMER
        if not isinstance(role, str) or role not in ROLES:
            raise serializers.ValidationError(f"The role must be one of {', '.join(ROLES)}.")
        text = given.get("content") or given.get("body") or given.get("text")
        if not text and given.get("attachments"):
            return None
        if not text:
            raise serializers.ValidationError("The message has no content, body or text.")
        text = TextField(name="message", limit=limits.MESSAGE_CHARACTERS).run_validation(text)
        return PromptMessage(ROLES[role], text)


class ConversationSerializer(Input):
    product = ProductField()
    messages = BoundedListField(
        source="conversation",
        child=MessageField(),
        allow_empty=False,
        max_length=MOST_MESSAGES,
        help_text="Oldest first. Each is the customer's text, or an object with `role` and `content`.",
    )

    def validate_messages(self, messages: list[PromptMessage | None]) -> list[PromptMessage]:
        public = [message for message in messages if message]
        # The messages must fit in one ticket's body, which is the draft when no model can be used.
        if len("\n\n".join(message.text for message in public)) > limits.MESSAGE_CHARACTERS:
            raise serializers.ValidationError(
                f"Together they are over the limit of {limits.MESSAGE_CHARACTERS:,} characters."
            )
        return public


class NewIssueSerializer(Input):
    draft = NewDraftSerializer()
    product = ProductField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        products = {attrs.get("product"), attrs["draft"].get("product")} - {None}
        if len(products) != 1:
            raise serializers.ValidationError({"product": "Name one product, in the draft or beside it."})
        return attrs | {"product": products.pop()}


class RouterDecisionSerializer(serializers.Serializer):
    domain = serializers.CharField()
    confidence = serializers.FloatField()
    reason = serializers.CharField()


class AnswerMetadataSerializer(serializers.Serializer):
    kb_resolved = serializers.BooleanField()
    router_decision = RouterDecisionSerializer()
    offer_helpdesk = serializers.BooleanField(help_text="Whether to offer “Get help with this”.")
    offered_domain = serializers.CharField(allow_null=True, help_text="The `domain` to start a chat with.")
    offered_by = serializers.CharField(allow_null=True, help_text="`kb_unresolved` or `llm_router`.")
    offer_ticket = serializers.BooleanField(
        default=False, help_text="Whether the problem needs a look-up or a fix, which only a ticket can give."
    )


class AskAnswerSerializer(serializers.Serializer):
    answer = serializers.CharField(help_text="In Markdown.")
    citations = CitationSerializer(many=True)
    metadata = AnswerMetadataSerializer()


class SummarySerializer(serializers.Serializer):
    summary = serializers.CharField()


class TicketDraftSerializer(serializers.Serializer):
    draft = DraftSerializer()


def _answer(chat: Chat) -> dict[str, Any]:
    result = chat.result or {}
    return AskAnswerSerializer(result | {"citations": SourceLinks(chat)(result["citations"])}).data


def _write_up(request: Request) -> dict[str, Any]:
    given = read_input(request, ConversationSerializer)
    result = waiting.run_to_end(one_shots.write_up, caller(request), **given).result
    assert result is not None
    return result | {"draft": result["draft"] | {"product": given["product"].slug}}


class Ask(Route):
    @extend_schema(request=QuestionSerializer, responses=AskAnswerSerializer)
    def post(self, request: Request) -> Response:
        """A cited answer from the product's public articles."""
        given = read_input(request, QuestionSerializer)
        return Response(_answer(waiting.run_to_end(one_shots.ask, caller(request), **given)))


class AskStream(streams.StreamView):
    @streams.documented(QuestionSerializer)
    def post(self, request: Request) -> StreamingHttpResponse:
        """Ask, and follow the work. `done` has the answer."""
        given = read_input(request, QuestionSerializer)
        return streams.start_or_replay(request, given, one_shots.ask, _answer, session__agent=KB_ANSWER)


class Summarize(Route):
    @extend_schema(request=ConversationSerializer, responses=SummarySerializer)
    def post(self, request: Request) -> Response:
        """A conversation's problem in a sentence or two."""
        return Response(SummarySerializer(_write_up(request)).data)


class DraftTicket(Route):
    @extend_schema(request=ConversationSerializer, responses=TicketDraftSerializer)
    def post(self, request: Request) -> Response:
        """A draft of a conversation's ticket. It files nothing."""
        return Response(TicketDraftSerializer(_write_up(request)).data)


class CreateIssue(Route):
    @extend_schema(
        request=NewIssueSerializer, responses={201: TicketDetailSerializer}, parameters=[idempotency.HEADER]
    )
    def post(self, request: Request) -> Response:
        """File a draft as your own ticket."""
        given = read_input(request, NewIssueSerializer)
        create = partial(chats.file_draft, actor=caller(request), channel=Channel.API, **given)
        return show_ticket(request, idempotency.create_once(request, create), status.HTTP_201_CREATED)
