"""Reminds a customer who has stopped answering, and later closes their ticket, where the product says so."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.template.defaultfilters import pluralize
from django.utils import timezone

from support.models import Product
from tickets import signals
from tickets.actions.core import change, lock, tell_customer
from tickets.models import Event, Follower, HandoffReason, Party, Status, Ticket

Kind = Event.Kind


def chase() -> None:
    for product in Product.objects.exclude(remind_after_days=None):
        for ticket in list(_overdue(product).order_by("id")):
            _chase(ticket, product)


def _overdue(product: Product) -> QuerySet[Any]:
    """Tickets, each with `last_word`, the kind of event after which nothing was said."""
    words = Event.objects.filter(
        ticket=OuterRef("pk"), kind__in=[Kind.CUSTOMER_WROTE, Kind.REPLIED, Kind.REMINDED]
    ).order_by("-id")[:1]
    tickets = _waiting_on_customer(product).annotate(
        last_word=Subquery(words.values("kind")), silent_since=Subquery(words.values("created_at"))
    )
    return tickets.filter(
        _silent_for(product.remind_after_days, after=Kind.REPLIED)
        | _silent_for(product.close_after_days, after=Kind.REMINDED)
    )


def _silent_for(days: int | None, *, after: Kind) -> Q:
    if days is None:
        return Q(pk__in=[])
    return Q(last_word=after, silent_since__lte=timezone.now() - timedelta(days=days))


def _waiting_on_customer(product: Product) -> QuerySet[Ticket]:
    """Not those that wait for an approval, that are a known issue, or that are linked to one."""
    is_linked = Exists(Follower.objects.filter(ticket=OuterRef("pk"), news=""))
    tickets = product.tickets.filter(
        ~is_linked, status=Status.WAITING, awaits_approval=False, public_title=""
    )
    return tickets.exclude(handoff_reason=HandoffReason.KNOWN_ISSUE)


@transaction.atomic
def _chase(ticket: Ticket, product: Product) -> None:
    lock(ticket)
    # Asked again under the lock: a reply, or another worker, may have come first.
    match _overdue(product).filter(pk=ticket.pk).values_list("last_word", flat=True).first():
        case Kind.REPLIED:
            _remind(ticket, closing_in=product.close_after_days)
        case Kind.REMINDED:
            _close(ticket)


def _remind(ticket: Ticket, *, closing_in: int | None) -> None:
    notice = "We have not heard from you since our last message. Do you still need help? If so, just reply."
    if closing_in:
        notice += f" Otherwise we will close this ticket in {closing_in} day{pluralize(closing_in)}."
    tell_customer(ticket, notice, author=None, role=Party.SYSTEM)
    change(ticket, Kind.REMINDED, actor=None, role=Party.SYSTEM)


def _close(ticket: Ticket) -> None:
    notice = "We have closed this ticket, as we did not hear back. If you still need help, just reply."
    tell_customer(ticket, notice, author=None, role=Party.SYSTEM)
    change(ticket, Kind.CLOSED, actor=None, role=Party.SYSTEM, detail="(no reply)", status=Status.CLOSED)
    signals.ended.send(Ticket, ticket=ticket, actor=None)
