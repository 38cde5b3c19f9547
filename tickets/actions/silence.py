"""Reminds a customer who has stopped answering, and later closes their ticket, where the product says so."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from support.models import Product
from tickets import extensions, notices, signals
from tickets.actions.core import change, lock, tell_customer
from tickets.models import (
    KNOWN_ISSUES,
    Event,
    Follower,
    Handler,
    IncomingMail,
    Message,
    OutgoingMail,
    Party,
    Status,
    Ticket,
)

Kind = Event.Kind
WORDS = [Kind.CUSTOMER_WROTE, Kind.REPLIED, Kind.REMINDED]


def chase() -> None:
    for product in Product.objects.exclude(remind_after_days=None):
        for ticket in list(_overdue(product).order_by("id")):
            _chase(ticket, product)


def _overdue(product: Product) -> QuerySet[Any]:
    """Finds tickets to remind or close. `last_word` is the kind of event after which nothing was said."""
    events = Event.objects.filter(ticket=OuterRef("pk")).order_by("-id")
    tickets = _waiting_on_customer(product).annotate(
        last_word=Subquery(events.filter(kind__in=WORDS).values("kind")[:1]),
        silent_since=Subquery(events.filter(kind__in=[*WORDS, Kind.RESENT]).values("created_at")[:1]),
    )
    return tickets.filter(
        _silent_for(product.remind_after_days, after=Kind.REPLIED)
        | _silent_for(product.close_after_days, after=Kind.REMINDED)
    )


def _silent_for(days: int | None, *, after: Kind) -> Q:
    if days is None:
        return Q(pk__in=[])
    since = timezone.now() - timedelta(days=days)
    pauses = [rows.filter(due_at__gt=since) for each in extensions.installed() for rows in each.pauses]
    return Q(*(~Exists(rows) for rows in pauses), last_word=after, silent_since__lte=since)


def _waiting_on_customer(product: Product) -> QuerySet[Ticket]:
    """Finds the tickets on which the next move is certainly the customer's.

    The AI waits for nobody else unless it has asked for approval. A reply by staff may just as well say
    that they are looking into it, so it counts only if they said that it awaits an answer.
    """
    was_asked = Q(handler=Handler.AI, awaits_approval=False) | Q(handler=Handler.HUMAN, awaits_customer=True)
    held_mail = IncomingMail.objects.filter(
        state=IncomingMail.State.HELD, sender=OuterRef("requester__email")
    )
    return product.tickets.filter(
        was_asked,
        ~_hangs_on_a_known_issue(),
        ~_last_reply_is_undelivered(),
        ~Exists(held_mail),
        *(~Exists(rows) for each in extensions.installed() for rows in each.waiting_on_us),
        status=Status.WAITING,
    )


def _hangs_on_a_known_issue() -> Q:
    """The ticket is a known issue, is linked to one, or its customer has been told that it may be one."""
    linked = Follower.objects.filter(Q(news="") | Q(is_due=True), ticket=OuterRef("pk"))
    offered = Ticket.objects.filter(KNOWN_ISSUES, pk=OuterRef("offer__issue"))
    return ~Q(public_title="") | Exists(linked) | Exists(offered)


def _last_reply_is_undelivered() -> Exists:
    """A later notice, such as the reminder, counts too. A pending mail with an error has failed once."""
    state = OutgoingMail.State
    later_replies = Message.objects.filter(
        ticket=OuterRef("message__ticket"),
        pk__gt=OuterRef("message"),
        author_role__in=[Party.STAFF, Party.AI],
        internal=False,
    )
    failed = Q(state__in=[state.FAILED, state.UNKNOWN]) | (~Q(state=state.SENT) & ~Q(error=""))
    return Exists(OutgoingMail.objects.filter(failed, ~Exists(later_replies), message__ticket=OuterRef("pk")))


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
    notice = notices.REMINDER_BEFORE_CLOSING(days=closing_in) if closing_in else notices.REMINDER()
    tell_customer(ticket, notice, author=None, role=Party.SYSTEM)
    change(ticket, Kind.REMINDED, actor=None, role=Party.SYSTEM)


def _close(ticket: Ticket) -> None:
    tell_customer(ticket, notices.CLOSED_FOR_SILENCE(), author=None, role=Party.SYSTEM)
    change(ticket, Kind.CLOSED, actor=None, role=Party.SYSTEM, detail="(no reply)", status=Status.CLOSED)
    signals.ended.send(Ticket, ticket=ticket, actor=None)
