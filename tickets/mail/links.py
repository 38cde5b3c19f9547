"""Links in mail that act for the customer without a sign-in."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from support.models import User
from tickets.access import own_tickets
from tickets.models import Message, Ticket

LIFETIME = timedelta(days=30)
# Each is also its link's salt, so one link is no good as the other.
_SOLVED, _RATING = "portal:solved-by-mail", "portal:rate-by-mail"


def solved_url(ticket: Ticket, message: Message | None = None) -> str:
    return _url(_SOLVED, ticket, message)


def ticket_for_solved_link(token: str) -> Ticket:
    return _ticket(_SOLVED, token)


def message_id_in_solved_link(token: str) -> int | None:
    return _read(_SOLVED, token)[2] or None


def rating_url(ticket: Ticket) -> str:
    return _url(_RATING, ticket)


def ticket_for_rating_link(token: str) -> Ticket:
    return _ticket(_RATING, token)


def _url(route: str, ticket: Ticket, message: Message | None = None) -> str:
    """Whatever ends the customer's sign-ins, such as a new address, ends their links too."""
    token = signing.dumps([ticket.pk, ticket.requester.sign_outs, message.pk if message else 0], salt=route)
    return settings.SITE_URL + reverse(route, args=[token])


def _read(route: str, token: str) -> list[int]:
    """Returns the ticket's id, the customer's sign-outs and the message's id. Older links lack some."""
    try:
        value = signing.loads(token, salt=route, max_age=LIFETIME)
    except signing.BadSignature:
        raise Http404 from None
    return [*(value if isinstance(value, list) else [value]), 0, 0][:3]


def _ticket(route: str, token: str) -> Ticket:
    ticket_id, sign_outs, _ = _read(route, token)
    customer = get_object_or_404(User, tickets=ticket_id, is_active=True, sign_outs=sign_outs)
    return get_object_or_404(own_tickets(customer), pk=ticket_id)
