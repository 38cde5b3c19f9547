"""Erasing a customer: everything in one transaction, and their stored files once it commits."""

import re

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import ProtectedError, Q

from support.errors import Conflict
from support.models import Role, User
from tickets import access, signals
from tickets.actions.core import release_followers
from tickets.actions.following import tell_followers
from tickets.mail.compose import compose
from tickets.mail.digests import forget_subjects
from tickets.models import Erasure, Event, Follower, IncomingMail, OutgoingMail, Ticket
from tickets.models.search import purge_deleted_terms
from tickets.records.addresses import addresses_of, mail_from, names_of


@transaction.atomic
def erase_customer(*, customer: User, actor: User | None) -> Erasure:
    """`actor` is None on the command line."""
    _lock(customer)
    if customer.on_team:
        raise Conflict(f"{customer.email} is on the team. Only a customer can be erased.")
    return erase_user(user=customer, actor=actor)


@transaction.atomic
def erase_user(*, user: User, actor: User | None) -> Erasure:
    """The only way in which a user is deleted, be they a customer or a colleague."""
    if actor:
        access.require_admin(actor)
    tickets = _lock(user)
    number, addresses = user.pk, addresses_of(user)

    signals.erased.send(Ticket, customer=user, actor=actor)
    _release_followers(user, tickets)
    forget_subjects(user)
    _erase_from_timelines(user, addresses)
    mail_from(user).delete()
    IncomingMail.objects.filter(Q(bounced_address__in=addresses) | Q(ticket__requester=user)).delete()
    user.tickets.all().delete()
    try:
        User.objects.filter(pk=number).delete()
    except ProtectedError:
        raise Conflict(
            f"{user.email} has worked on other customers' tickets, whose record needs them. "
            "Nothing was erased. In Admin you can change their name and address, and untick “Active”."
        ) from None
    User.history.filter(id=number).delete()  # only now, because the deletion wrote one more row
    _erase_admin_log(number, addresses)
    _erase_sign_ins(number, user.email)
    purge_deleted_terms()
    return Erasure.objects.create(customer_number=number, tickets=len(tickets), actor=actor)


def _lock(customer: User) -> list[Ticket]:
    """Locks the tickets first, as always. The customer's lock then keeps out new rows that point at them."""
    tickets = customer.tickets.select_for_update().order_by("id")
    list(tickets.all())
    try:
        customer.refresh_from_db(from_queryset=User.objects.select_for_update())
    except User.DoesNotExist:
        raise Conflict("This customer has already been erased.") from None
    return list(tickets)  # with any that they opened meanwhile


def _release_followers(customer: User, tickets: list[Ticket]) -> None:
    """Their known issues are withdrawn. Followers go with an issue, so are told now, not by a worker."""
    Follower.objects.filter(customer=customer).delete()
    for issue in tickets:
        if issue.is_known_issue:
            issue.public_title = ""
            release_followers(issue, Follower.News.WITHDRAWN)
    tell_followers(issues=tickets)
    unsent = OutgoingMail.objects.filter(follower__issue__requester=customer).exclude(
        state=OutgoingMail.State.SENT
    )
    for mail in unsent.select_related("follower__issue__product", "follower__customer"):
        email = compose(mail)
        OutgoingMail.objects.filter(pk=mail.pk).update(follower=None, subject=email.subject, body=email.body)


def _erase_from_timelines(user: User, addresses: set[str]) -> None:
    """A colleague is named where a ticket was assigned to them, even if they did nothing with it."""
    if user.on_team or user.history.exclude(role=Role.CUSTOMER).exists():
        namesakes = User.objects.exclude(pk=user.pk).exclude(role=Role.CUSTOMER).values("name")
        named = Event.objects.filter(kind=Event.Kind.ASSIGNED, detail__in=names_of(user) | addresses)
        named.exclude(detail__in=namesakes).update(detail="a former colleague")


def _erase_admin_log(number: int, addresses: set[str]) -> None:
    of_the_user = Q(content_type=ContentType.objects.get_for_model(User), object_id=str(number))
    # Whole addresses only: ann@example.com is not joann@example.com.
    named = rf"(^|[^\w.+-])({'|'.join(map(re.escape, addresses))})\.?($|[^\w.-])"
    LogEntry.objects.filter(
        of_the_user | Q(object_repr__iregex=named) | Q(change_message__iregex=named)
    ).delete()


def _erase_sign_ins(number: int, email: str) -> None:
    """Ends sign-ins, even those that await their code. A session's data is encoded, so each is read."""
    for session in Session.objects.iterator():
        data = session.get_decoded()
        if data.get(SESSION_KEY) == str(number) or repr(email) in repr(data.get("account_login")).lower():
            session.delete()
