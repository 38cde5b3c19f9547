"""The routes that answer in one go. They stay up when the helpdesk agent is disabled or killed."""

from functools import partial
from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import status
from rest_framework.request import Request
from rest_framework.response import Response

from agents.api import streams, waiting
from agents.api.chat_inputs import ConversationSerializer, NewIssueSerializer, QuestionSerializer
from agents.api.chat_outputs import AskAnswerSerializer, SummarySerializer, TicketDraftSerializer
from agents.chats import actions as chats
from agents.chats.ask import one_shots
from agents.models import Chat
from agents.models.domains import KB_ANSWER
from support.api.auth import caller
from support.api.inputs import Route, read_input
from tickets.api import idempotency
from tickets.api.serializers import TicketDetailSerializer
from tickets.api.views import show_ticket
from tickets.models import Channel


def _answer(chat: Chat) -> dict[str, Any]:
    return AskAnswerSerializer(chat.result).data


def _write_up(request: Request) -> dict[str, Any]:
    user, given = caller(request), read_input(request, ConversationSerializer)
    start = partial(one_shots.write_up, actor=user, product=given["product"], conversation=given["messages"])
    result = waiting.finished(user, start).result
    assert result is not None
    return result | {"draft": result["draft"] | {"product": given["product"].slug}}


class Ask(Route):
    @extend_schema(request=QuestionSerializer, responses=AskAnswerSerializer)
    def post(self, request: Request) -> Response:
        """A cited answer from the product's public articles."""
        user, given = caller(request), read_input(request, QuestionSerializer)
        return Response(_answer(waiting.finished(user, partial(one_shots.ask, actor=user, **given))))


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
