from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from django.db.models import QuerySet
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.utils import extend_schema
from rest_framework import generics, status
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from support.api.auth import caller
from support.api.inputs import ANY_PARSER, Input, Route, read_input
from support.api.pagination import NewestFirst, OldestFirst
from tickets import access, actions, search
from tickets.api import attachments, idempotency
from tickets.api.filters import TicketFilter
from tickets.api.serializers import (
    MessageSerializer,
    NewMessageSerializer,
    NewMessageWithFilesSerializer,
    NewTicketSerializer,
    NewTicketWithFilesSerializer,
    TicketDetailSerializer,
    TicketSerializer,
)
from tickets.models import Channel, Message, Ticket

NEW_TICKET = (NewTicketSerializer, NewTicketWithFilesSerializer)
NEW_MESSAGE = (NewMessageSerializer, NewMessageWithFilesSerializer)


def show_ticket(request: Request, ticket_id: int, code: int = status.HTTP_200_OK) -> Response:
    ticket = access.get_ticket(caller(request), ticket_id)
    return Response(TicketDetailSerializer(ticket, context={"request": request}).data, status=code)


class BestMatchFirst(NewestFirst):
    """A search for a number ranks the ticket with that number above the newer ones that mention it."""

    def get_ordering(self, request: Request, queryset: QuerySet[Ticket], view: Any) -> tuple[str, ...]:
        is_ranked = search.number_in(request.query_params.get("q", "").strip()) is not None
        return ("-search_rank" if is_ranked else "-id",)


class Tickets(Route, generics.ListAPIView[Ticket]):
    queryset = Ticket.objects.none()  # tells the schema the model
    serializer_class = TicketSerializer
    parser_classes = attachments.PARSERS
    pagination_class = BestMatchFirst
    filter_backends = [DjangoFilterBackend]
    filterset_class = TicketFilter

    def get_queryset(self) -> QuerySet[Ticket]:
        return access.visible_tickets(caller(self.request))

    @extend_schema(
        request=attachments.takes(*NEW_TICKET),
        responses={201: TicketDetailSerializer},
        parameters=[idempotency.HEADER],
    )
    def post(self, request: Request) -> Response:
        """Open a ticket. The AI works it first, unless staff open it for a `requester`."""
        given = attachments.read_with_files(request, *NEW_TICKET)
        actions.prepare_to_open(given["subject"], given["body"])
        create = partial(actions.open_ticket, actor=caller(request), channel=Channel.API, **given)
        return show_ticket(request, idempotency.create_once(request, create), status.HTTP_201_CREATED)


class OneTicket(Route):
    @extend_schema(responses=TicketDetailSerializer)
    def get(self, request: Request, id: int) -> Response:
        return show_ticket(request, id)


class Messages(Route, generics.ListAPIView[Message]):
    queryset = Message.objects.none()
    serializer_class = MessageSerializer
    parser_classes = attachments.PARSERS
    pagination_class = OldestFirst

    def get_queryset(self) -> QuerySet[Message]:
        user = caller(self.request)
        ticket = access.get_ticket(user, self.kwargs["id"])
        return access.visible_messages(user).filter(ticket=ticket).prefetch_related("attachments")

    @extend_schema(
        request=attachments.takes(*NEW_MESSAGE),
        responses={201: MessageSerializer},
        parameters=[idempotency.HEADER],
    )
    def post(self, request: Request, id: int) -> Response:
        """Reply, or add a note. A customer's reply to a closed ticket lands on a new `ticket`."""
        user = caller(request)
        ticket = access.get_ticket(user, id)
        given = attachments.read_with_files(request, *NEW_MESSAGE)
        awaits_customer = given.pop("awaits_customer")
        seen_at = _written_at(ticket, given.pop("in_reply_to"))
        write: Callable[..., Message]
        if given.pop("internal"):
            write = actions.add_note
        elif user.on_team:
            write = partial(actions.reply, awaits_customer=awaits_customer)
        else:
            if ticket.is_finished:
                actions.prepare_to_open(ticket.subject, given["body"])
            write = partial(actions.write_as_customer, channel=Channel.API, seen_at=seen_at)
        message_id = idempotency.create_once(request, partial(write, ticket=ticket, actor=user, **given))
        message = access.visible_messages(user).get(pk=message_id)
        return Response(MessageSerializer(message).data, status=status.HTTP_201_CREATED)


def _written_at(ticket: Ticket, message_id: int | None) -> datetime | None:
    if message_id is None:
        return None
    if message := access.public_messages(ticket).filter(pk=message_id).first():
        return message.created_at
    raise ValidationError({"in_reply_to": "This ticket has no such message."})


def action_view(
    action: Callable[..., None],
    summary: str,
    *,
    takes: type[Input] | None = None,
    staff_only: bool = True,
) -> Callable[..., Any]:
    """A route that runs one action on a ticket and answers with the ticket."""

    class Action(Route):
        parser_classes = Route.parser_classes if takes else ANY_PARSER

        @extend_schema(summary=summary, request=takes, responses=TicketDetailSerializer)
        def post(self, request: Request, id: int) -> Response:
            user = caller(request)
            ticket = access.get_ticket(user, id)
            if staff_only:
                access.require_team(user)  # before the input, whose errors would say who is on the team
            action(ticket=ticket, actor=user, **read_input(request, takes))
            return show_ticket(request, id)

    return Action.as_view()
