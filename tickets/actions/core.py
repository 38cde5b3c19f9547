"""The steps that the actions share."""

from datetime import datetime, timedelta
from functools import reduce
from operator import add
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from support import limits
from support.celery import wake
from support.errors import Conflict, TooFast
from support.models import User
from support.notices import Words, compose
from support.prepared import prepared
from tickets import extensions, signals
from tickets.attachments.storing import Files, attach, check_limits
from tickets.expressions import RowCount
from tickets.models import UNFINISHED, Event, Follower, Message, OutgoingMail, Party, Status, Ticket
from tickets.models.ratings import outdate_rating, restore_rating

# Each write by a customer leaves one event, and sometimes one of these beside it.
SIDE_EFFECTS = [Event.Kind.REOPENED, Event.Kind.FOLLOWED_UP, Event.Kind.NOT_SPAM]


def lock(ticket: Ticket) -> None:
    """Hold the ticket until the transaction ends, and read it afresh. Always the first lock taken."""
    fresh = _locked.first(ticket.pk)
    if fresh is None:
        raise Ticket.DoesNotExist
    vars(ticket).update(vars(fresh))  # This forgets the related rows, as refresh_from_db does.


@prepared
def _locked(ticket_id: int) -> QuerySet[Ticket]:
    return Ticket.objects.select_for_update(no_key=True).filter(pk=ticket_id)


def record(ticket: Ticket, kind: Event.Kind, *, actor: User | None, role: Party, detail: str = "") -> Event:
    """Adds an event to the locked ticket. It leaves updated_at alone, which the customer is shown."""
    return Event.objects.create(ticket=ticket, kind=kind, actor=actor, actor_role=role, detail=detail[:300])


def change(
    ticket: Ticket, kind: Event.Kind, *, actor: User | None, role: Party, detail: str = "", **fields: Any
) -> None:
    """Set the locked ticket's fields and say so on its timeline.

    What follows from a ticket's end or its reopening is done here, so that no action can forget it.
    """
    ends_issue = bool(ticket.public_title) and fields.get("status") in (Status.RESOLVED, Status.CLOSED)
    if ends_issue and not (actor and role == Party.STAFF):
        raise Conflict(_("Only staff may end a known issue."))
    is_reopening = ticket.is_finished and fields.get("status") in UNFINISHED
    if is_reopening:
        fields["public_title"] = ""  # A known issue that has ended is public again only if staff say so.
    overtakes_a_reply = is_reopening and ticket.has_unread_reply
    if overtakes_a_reply:
        fields["has_unread_reply"] = False
    for name, value in fields.items():
        setattr(ticket, name, value)
    ticket.updated_at = timezone.now()
    ticket.save(update_fields=[*fields, "updated_at"])
    record(ticket, kind, actor=actor, role=role, detail=detail)
    if ends_issue:
        release_followers(ticket, Follower.News(ticket.status))
    if overtakes_a_reply:
        signals.reopened.send(Ticket, ticket=ticket, actor=actor)
    if is_reopening:
        outdate_rating(ticket)
        unassign_leaver(ticket, actor=None)
    elif kind == Event.Kind.THANKS_DISMISSED:
        restore_rating(ticket)


def unassign_leaver(ticket: Ticket, *, actor: User | None) -> None:
    """Returns the locked ticket to the queue if its assignee no longer works the desk."""
    if ticket.assignee and not ticket.assignee.works_the_desk:
        ticket.assignee = None
        ticket.save(update_fields=["assignee"])
        role = Party.STAFF if actor else Party.SYSTEM
        detail = "nobody, because its assignee has left the team"
        record(ticket, Event.Kind.ASSIGNED, actor=actor, role=role, detail=detail)


def refuse_if_missed(events: QuerySet[Event], actor: User, seen: int | None) -> None:
    """`seen` is the id of the newest event on the page that a form was posted from."""
    if seen is not None and (missed := events.filter(pk__gt=seen).exclude(actor=actor).last()):
        raise Conflict(f"Since you loaded this page, {missed}. Nothing was changed: look, then try again.")


def release_followers(issue: Ticket, news: Follower.News) -> None:
    """Marks all followers in one statement. A worker then tells each, under their own ticket's lock."""
    if issue.followers.filter(news="").update(news=news, title=issue.public_title, is_due=True):
        wake("tickets.tell_followers")


def clean_body(body: str, files: Files = ()) -> str:
    """A message that has files needs no words."""
    check_limits(files)
    if files and not body.strip():
        return ""
    return limits.clean_text(
        body, name=pgettext("a form's field", "message"), limit=limits.MESSAGE_CHARACTERS
    )


def add_message(
    ticket: Ticket, body: Words, *, author: User | None, role: Party, files: Files = (), **fields: Any
) -> Message:
    """Stores a message with its files, and mails nobody. Its notices are said in the ticket's language."""
    text, parts = compose(body, ticket.language)
    message = Message.objects.create(
        ticket=ticket, body=text, parts=parts, author=author, author_role=role, **fields
    )
    attach(message, files)
    return message


def tell_customer(ticket: Ticket, body: Words, *, author: User | None, role: Party, **fields: Any) -> Message:
    """This is a message's only way into the outbox, and it makes public ones only."""
    message = add_message(ticket, body, author=author, role=role, internal=False, **fields)
    OutgoingMail.objects.create(message=message, recipient_id=ticket.requester_id)
    wake("tickets.send_due_mail")
    return message


def check_write_rate(user: User) -> None:
    limit, since = limits.CUSTOMER_WRITES_A_MINUTE, timezone.now() - timedelta(minutes=1)
    if not user.on_team and sum(_writes_since(since, user.pk)) >= limit:
        raise TooFast(_("The limit is %(limit)s writes a minute. Please wait a moment.") % {"limit": limit})


@prepared
def _writes_since(since: datetime, user_id: int) -> QuerySet[User, int]:
    on_tickets = Event.objects.filter(actor=user_id).exclude(kind__in=SIDE_EFFECTS)
    elsewhere = [writes(user_id) for each in extensions.installed() for writes in each.customer_writes]
    counts = [RowCount(rows.filter(created_at__gt=since).values("pk")) for rows in [on_tickets, *elsewhere]]
    return User.objects.filter(pk=user_id).values_list(reduce(add, counts), flat=True)
