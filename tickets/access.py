"""Who may see what. Pages and API ask here, and whatever is not visible is a 404."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from support.errors import Forbidden
from support.models import User
from tickets.models import Message, Ticket


def visible_tickets(user: User) -> QuerySet[Ticket]:
    tickets = Ticket.objects.select_related("product", "category", "requester", "assignee")
    return tickets if user.on_team else tickets.filter(requester=user)


def visible_messages(user: User) -> QuerySet[Message]:
    if user.on_team:
        return Message.objects.all()
    return Message.objects.filter(ticket__requester=user, internal=False)


def public_messages(ticket: Ticket) -> QuerySet[Message]:
    """All that the portal, a mail or a prompt may draw on."""
    return ticket.messages.filter(internal=False)


def get_ticket(user: User, ticket_id: int) -> Ticket:
    return get_object_or_404(visible_tickets(user), pk=ticket_id)


def get_own_ticket(user: User, ticket_id: int) -> Ticket:
    """In the portal everyone is a customer, staff too."""
    return get_object_or_404(visible_tickets(user), pk=ticket_id, requester=user)


def require_team(user: User) -> None:
    if not user.on_team:
        raise Forbidden("Only staff may do this.")


def require_requester(user: User, ticket: Ticket) -> None:
    if ticket.requester_id != user.pk:
        raise Forbidden("Only the ticket's customer may do this.")
