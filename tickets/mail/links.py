"""Links in mail that act for the customer without a sign-in."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from support.models import User
from tickets.access import own_tickets
from tickets.models import Ticket

LIFETIME = timedelta(days=30)
# Each is also its link's salt, so one link is no good as the other.
_SOLVED, _RATING = "portal:solved-by-mail", "portal:rate-by-mail"


def solved_url(ticket: Ticket) -> str:
    return _url(_SOLVED, ticket)


def ticket_for_solved_link(token: str) -> Ticket:
    return _ticket(_SOLVED, token)


def rating_url(ticket: Ticket) -> str:
    return _url(_RATING, ticket)


def ticket_for_rating_link(token: str) -> Ticket:
    return _ticket(_RATING, token)


def _url(route: str, ticket: Ticket) -> str:
    token = signing.dumps(_signed_value(ticket), salt=route)
    return settings.SITE_URL + reverse(route, args=[token])


def _signed_value(ticket: Ticket) -> int | list[int]:
    """Whatever ends the customer's sign-ins, such as a new address, ends their links too."""
    sign_outs = ticket.requester.sign_outs
    return [ticket.pk, sign_outs] if sign_outs else ticket.pk


def _ticket(route: str, token: str) -> Ticket:
    try:
        value = signing.loads(token, salt=route, max_age=LIFETIME)
    except signing.BadSignature:
        raise Http404 from None
    ticket_id = value[0] if isinstance(value, list) else value
    customer = get_object_or_404(User, tickets=ticket_id, is_active=True)
    ticket = get_object_or_404(own_tickets(customer), pk=ticket_id)
    if value != _signed_value(ticket):
        raise Http404
    return ticket
