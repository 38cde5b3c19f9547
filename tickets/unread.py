"""Which tickets have a message from us that their customer has not seen in the portal or the widget."""

from datetime import datetime, timedelta

from django.db import DatabaseError
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from support import disk
from support.models import Product, User
from support.prepared import prepared
from tickets import access
from tickets.models import Message, Party, Ticket

# We cannot tell what a customer has read by mail, so an old message stops counting.
NEW_FOR = timedelta(days=30)


def is_unread() -> Exists:
    """An annotation for tickets."""
    return _has_unseen_message(since=timezone.now() - NEW_FOR)


def count(customer_id: int, product: Product) -> int:
    return len(_unread_tickets(customer_id, timezone.now() - NEW_FOR, product_id=product.pk))


def mark_seen(*, ticket: Ticket, actor: User, latest: Message) -> None:
    """`latest` is the last message that a page showed. One that has come since stays unread."""
    access.require_requester(actor, ticket)
    if latest.author_role == Party.CUSTOMER or latest.pk <= ticket.seen_message_id:
        return
    try:
        Ticket.objects.filter(pk=ticket.pk, seen_message_id__lt=latest.pk).update(seen_message_id=latest.pk)
    except DatabaseError as error:
        if not disk.explains(error):  # A full disk keeps nobody from reading.
            raise


def _has_unseen_message(since: datetime) -> Exists:
    """Whoever writes has seen what came before, if only by mail."""
    answers = access.public_messages(OuterRef("ticket")).filter(
        author_role=Party.CUSTOMER, pk__gt=OuterRef("pk")
    )
    unseen = access.public_messages(OuterRef("pk")).filter(
        pk__gt=OuterRef("seen_message_id"), created_at__gt=since
    )
    return Exists(unseen.exclude(author_role=Party.CUSTOMER).exclude(Exists(answers)))


@prepared
def _unread_tickets(customer_id: int, since: datetime, *, product_id: int) -> QuerySet[Ticket, int]:
    tickets = access.own_tickets(access.Principal(customer_id, on_team=False, product_scope=product_id))
    return tickets.filter(_has_unseen_message(since)).values_list("pk", flat=True)
