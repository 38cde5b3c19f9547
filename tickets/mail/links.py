"""Links in mail that act for the customer without a sign-in."""

from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import reverse

from tickets.models import Ticket

SOLVED_LINK_LIFETIME = timedelta(days=30)
_SALT = "tickets.solved"


def solved_url(ticket: Ticket) -> str:
    return settings.SITE_URL + reverse("portal:solved-by-mail", args=[signing.dumps(ticket.pk, salt=_SALT)])


def ticket_for_solved_link(token: str) -> Ticket:
    try:
        ticket_id = signing.loads(token, salt=_SALT, max_age=SOLVED_LINK_LIFETIME)
    except signing.BadSignature:
        raise Http404 from None
    return get_object_or_404(Ticket, pk=ticket_id)
