"""A customer's chat with the helpdesk agent, or with any other agent that converses."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api import streams
from agents.api.chat_inputs import (
    ConfirmSerializer,
    OnAChatSerializer,
    ReplySerializer,
    StartSerializer,
    as_id,
)
from agents.api.chat_outputs import ChatSerializer, describe
from agents.chats import actions as chats
from agents.models import Chat
from agents.models.domains import HELPDESK
from support.api.auth import caller
from support.api.inputs import Route, read_input
from tickets.models import Channel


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
        # A client may still hold the turn before's id. While its prompt is open, the reply is no repeat.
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
