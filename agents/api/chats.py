"""A customer's chat with the helpdesk agent, or with any other agent that converses."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers, status
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api import streams
from agents.api.serializers import (
    ChatStepSerializer,
    DraftSerializer,
    NewDraftSerializer,
    QuestionSerializer,
    as_id,
)
from agents.chats import actions as chats
from agents.models import Chat
from agents.models.domains import HELPDESK
from support import limits
from support.api.auth import caller
from support.api.inputs import Input, Route, TextField, read_input
from tickets.models import Channel


@extend_schema_field({"oneOf": [{"type": "integer"}, {"type": "string"}]})
class IdField(serializers.Field):
    def to_internal_value(self, data: object) -> int:
        if type(data) not in (int, str):
            raise serializers.ValidationError("Give the id as a whole number or a string.")
        return as_id(data)


class StartSerializer(QuestionSerializer):
    domain = TextField(
        name="domain", limit=50, default=HELPDESK, allow_null=True, help_text="An answer's `offered_domain`."
    )

    def validate_domain(self, domain: str | None) -> str:
        return domain or HELPDESK


class DraftEditsSerializer(NewDraftSerializer):
    subject = TextField(name="subject", limit=limits.SUBJECT_CHARACTERS, required=False)
    body = TextField(name="message", limit=limits.MESSAGE_CHARACTERS, required=False)


class OnAChatSerializer(Input):
    session_id = IdField()


class ReplySerializer(OnAChatSerializer):
    prompt_id = IdField(help_text="From the chat: the prompt that this answers.")
    text = TextField(
        name="reply", limit=limits.MESSAGE_CHARACTERS, default="", allow_blank=True, allow_null=True
    )
    accept = serializers.BooleanField(
        default=None, allow_null=True, help_text="Yes or no to a solution, a web search or a link."
    )

    def validate_text(self, text: str | None) -> str:
        return text or ""


class ConfirmSerializer(OnAChatSerializer):
    draft = DraftEditsSerializer(required=False, allow_null=True, help_text="Only the fields that change.")


class ChatSerializer(serializers.Serializer):
    session_id = serializers.IntegerField()
    domain = serializers.CharField()
    product = serializers.CharField()
    waiting_for = serializers.ChoiceField(
        Chat.Waiting.values, allow_null=True, help_text="Null while the agent works, and once it has ended."
    )
    prompt_id = serializers.IntegerField(allow_null=True)
    prompt = ChatStepSerializer(allow_null=True)
    draft = DraftSerializer(allow_null=True)
    outcome = serializers.ChoiceField(Chat.Outcome.values, allow_null=True)
    ticket_id = serializers.IntegerField(allow_null=True, help_text="Only ever a ticket of your own.")
    known_issue = serializers.CharField(allow_null=True, help_text="The public title of a linked issue.")
    steps = ChatStepSerializer(many=True)


def describe(chat: Chat) -> dict[str, Any]:
    steps, ticket = list(chat.shown_steps()), chat.ticket
    facts = {
        "session_id": chat.pk,
        "domain": chat.session.agent,
        "product": chat.product.slug,
        "waiting_for": chat.waiting_for or None,
        "prompt_id": chat.prompt_id,
        "prompt": next((step for step in steps if step.pk == chat.prompt_id), None),
        "draft": chat.draft and chat.draft | {"product": chat.product.slug},
        "outcome": chat.outcome or None,
        "ticket_id": ticket.pk if ticket and ticket.requester_id == chat.customer_id else None,
        "known_issue": (ticket and ticket.public_title) or None,
        "steps": steps,
    }
    return ChatSerializer(facts).data


def _own_chat(request: Request, session_id: int, *, needs_the_agent: bool = False) -> Chat:
    chat = chats.visible_chats(caller(request)).filter(pk=as_id(session_id), is_conversation=True).first()
    if needs_the_agent:
        chats.require_running(chat.session.agent if chat else HELPDESK)
    if chat is None:
        raise NotFound("You have no chat with that session_id.")
    return chat


def _read_reply(request: Request) -> tuple[Chat, dict[str, Any]]:
    reply = read_input(request, ReplySerializer)
    return _own_chat(request, reply.pop("session_id"), needs_the_agent=True), reply


class Start(Route):
    @extend_schema(request=StartSerializer, responses={202: ChatSerializer})
    def post(self, request: Request) -> Response:
        """Start a chat. The agent works in the background until `waiting_for` or `outcome` is set."""
        chat = chats.start(actor=caller(request), **read_input(request, StartSerializer))
        return Response(describe(chat), status=status.HTTP_202_ACCEPTED)


class StartStream(streams.StreamView):
    @streams.documented(StartSerializer)
    def post(self, request: Request) -> StreamingHttpResponse:
        """Start a chat, and follow its first turn. `done` has the chat."""
        given = read_input(request, StartSerializer)
        chats.require_running(given["domain"])
        return streams.start_or_replay(request, given, chats.start, describe, is_conversation=True)


class OneChat(Route):
    @extend_schema(responses=ChatSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        return Response(describe(_own_chat(request, session_id)))


class ChatStream(streams.StreamView):
    @streams.documented(None)
    def get(self, request: Request, session_id: int) -> StreamingHttpResponse:
        """Replay a chat's steps, and follow the turn under way. `done` has the chat."""
        chat = _own_chat(request, session_id)
        chat, after = streams.last_step_seen(request, pk=chat.pk) or (chat, 0)
        return streams.respond(chat, describe, after=after)


class Resume(Route):
    @extend_schema(request=ReplySerializer, responses={202: ChatSerializer})
    def post(self, request: Request) -> Response:
        """Answer the prompt that the chat waits on. 409 if it has moved on."""
        chat, reply = _read_reply(request)
        chats.resume(chat=chat, actor=caller(request), **reply)
        return Response(describe(chat), status=status.HTTP_202_ACCEPTED)


class ResumeStream(streams.StreamView):
    @streams.documented(ReplySerializer)
    def post(self, request: Request) -> StreamingHttpResponse:
        """Answer the prompt, and follow the next turn. `done` has the chat."""
        chat, reply = _read_reply(request)
        seen = streams.last_step_seen(request, pk=chat.pk)
        # A client may still send the previous turn's id. A reply to a prompt that is still open is new.
        if not seen or chat.prompt_id == reply["prompt_id"]:
            chats.resume(chat=chat, actor=caller(request), **reply)
        return streams.respond(chat, describe, after=seen[1] if seen else reply["prompt_id"])


class Confirm(Route):
    @extend_schema(request=ConfirmSerializer, responses=ChatSerializer)
    def post(self, request: Request) -> Response:
        """File the chat's draft, with any edits. Confirming again changes nothing; 409 with no draft."""
        given = read_input(request, ConfirmSerializer)
        chat = _own_chat(request, given["session_id"], needs_the_agent=True)
        edits = given.get("draft") or {}
        if edits.pop("product", chat.product) != chat.product:
            raise ValidationError({"draft": f"This chat is about {chat.product}, and so is its ticket."})
        chats.confirm(chat=chat, actor=caller(request), edits=edits, channel=Channel.API)
        return Response(describe(chat))


class Abort(Route):
    @extend_schema(request=OnAChatSerializer, responses=ChatSerializer)
    def post(self, request: Request) -> Response:
        """End the chat with no ticket. One that has ended stays as it is."""
        chat = _own_chat(request, read_input(request, OnAChatSerializer)["session_id"])
        chats.abort(chat=chat, actor=caller(request))
        return Response(describe(chat))
