"""What staff do to a ticket.

`seen` is the id of the newest event on the page that a form was posted from. With it, an action is refused
if it would undo or overlook something that has happened since.
"""

from functools import partial

from django.db import transaction
from django.db.models import QuerySet

from support import limits
from support.errors import Conflict, Refused
from support.models import User
from tickets import access, notices, signals
from tickets.actions.core import (
    add_message,
    change,
    clean_body,
    lock,
    record,
    refuse_if_missed,
    release_followers,
    tell_customer,
)
from tickets.actions.reopening import WITH_SOMETHING_NEW
from tickets.attachments.storing import Files, atomic_with_files
from tickets.models import Event, Follower, Handler, HandoffReason, Message, Party, Priority, Status, Ticket

Kind = Event.Kind
FINISHING = (Kind.RESOLVED, Kind.CLOSED, Kind.THANKS_DISMISSED, Kind.SPAM)
REVIVING = (
    Kind.CUSTOMER_WROTE,
    Kind.NOT_SPAM,
    Kind.REOPENED,
    Kind.REPLIED,
    Kind.HANDED_BACK,
    Kind.APPROVAL_ASKED,
)
# A reply that was begun before one of these may no longer be right.
OVERTAKING = (
    Kind.CUSTOMER_WROTE,
    Kind.REPLIED,
    Kind.NOTED,
    Kind.HANDED_BACK,
    Kind.APPROVAL_ASKED,
    *FINISHING,
)
PUBLISHING = (Kind.PUBLISHED, Kind.UNPUBLISHED)
PUBLIC_TITLE_CHARACTERS = 200

_change = partial(change, role=Party.STAFF)


def hold_if_overtaken(*, ticket: Ticket, actor: User, seen: int | None) -> None:
    """Refuses a reply if the thread has moved on. It runs before every reply, in its transaction.

    A page goes on updating under its writer, so here `seen` is from when the reply was begun.
    """
    _check_and_lock(ticket, actor)
    if seen is not None and (unread := overtaking(actor.pk).filter(ticket=ticket, pk__gt=seen).last()):
        raise Conflict(f"Not sent yet: {unread} while you were writing. Read that, then send again.")


@atomic_with_files()
def reply(
    *,
    ticket: Ticket,
    actor: User,
    body: str,
    files: Files = (),
    seen: int | None = None,
    awaits_customer: bool = False,
    translated_from: str = "",
) -> Message:
    body = clean_body(body, files)
    hold_if_overtaken(ticket=ticket, actor=actor, seen=seen)
    _require_not_closed(ticket)
    if ticket.status == Status.RESOLVED:
        _change(ticket, Kind.REOPENED, actor=actor, status=Status.OPEN, resolved_by="")
    _take_over(ticket, actor)
    message = tell_customer(
        ticket, body, author=actor, role=Party.STAFF, files=files, translation=translated_from
    )
    _change(ticket, Kind.REPLIED, actor=actor, status=Status.WAITING, awaits_customer=awaits_customer)
    signals.staff_wrote.send(Ticket, ticket=ticket, actor=actor, message=message)
    return message


def await_customer(*, ticket: Ticket) -> None:
    """Sets `awaits_customer`, as `reply` does, for a reply that was sent earlier in this transaction."""
    ticket.awaits_customer = True
    ticket.save(update_fields=["awaits_customer"])


@atomic_with_files()
def add_note(*, ticket: Ticket, actor: User, body: str, files: Files = ()) -> Message:
    body = clean_body(body, files)
    _check_and_lock(ticket, actor)
    note = add_message(ticket, body, author=actor, role=Party.STAFF, files=files, internal=True)
    # Not through change(): the ticket's updated_at is shown to its customer.
    record(ticket, Kind.NOTED, actor=actor, role=Party.STAFF)
    return note


@transaction.atomic
def take(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    _check_and_lock(ticket, actor, seen, unless_since=(Kind.APPROVAL_ASKED,))
    if ticket.assignee and ticket.assignee != actor:
        raise Conflict(f"{ticket.assignee} already has this ticket.")
    assign(ticket=ticket, actor=actor, assignee=actor)


@transaction.atomic
def assign(*, ticket: Ticket, actor: User, assignee: User | None, seen: int | None = None) -> None:
    _check_and_lock(ticket, actor, seen, unless_since=(Kind.ASSIGNED, Kind.HANDED_BACK, Kind.APPROVAL_ASKED))
    if assignee and not assignee.works_the_desk:
        raise Refused(f"{assignee} is not on the team.")
    if assignee == ticket.assignee:
        return
    _change(ticket, Kind.ASSIGNED, actor=actor, detail=str(assignee or "nobody"), assignee=assignee)
    if _take_over(ticket, actor):
        tell_customer(ticket, notices.TAKEN_OVER(), author=None, role=Party.SYSTEM)


@transaction.atomic
def set_priority(*, ticket: Ticket, actor: User, priority: Priority, seen: int | None = None) -> None:
    _check_and_lock(ticket, actor, seen, unless_since=(Kind.PRIORITISED,))
    if priority != ticket.priority:
        _change(ticket, Kind.PRIORITISED, actor=actor, detail=priority.label, priority=priority)


@transaction.atomic
def resolve(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    _check_and_lock(ticket, actor, seen, unless_since=REVIVING)
    _require_not_closed(ticket)
    if ticket.status != Status.RESOLVED:
        _take_over(ticket, actor)
        _change(ticket, Kind.RESOLVED, actor=actor, status=Status.RESOLVED, resolved_by=Party.STAFF)
        signals.ended.send(Ticket, ticket=ticket, actor=actor)


@transaction.atomic
def close(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    _check_and_lock(ticket, actor, seen, unless_since=REVIVING)
    if ticket.is_with_ai:
        _take_over(ticket, actor)
    if ticket.status != Status.CLOSED:
        _change(ticket, Kind.CLOSED, actor=actor, status=Status.CLOSED)
        signals.ended.send(Ticket, ticket=ticket, actor=actor)


@transaction.atomic
def dismiss_thanks(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    """The reply that reopened the ticket was only thanks, so its resolution stands."""
    _check_and_lock(ticket, actor, seen, unless_since=REVIVING)
    if not ticket.may_be_thanks:
        raise Conflict("No reply has just reopened this ticket.")
    resolver, undone = _before_reopening(ticket)
    _change(
        ticket,
        Kind.THANKS_DISMISSED,
        actor=actor,
        status=Status.RESOLVED,
        resolved_by=resolver or ticket.reopened_from,
        reopened_from=undone,
        handoff_reason="",
    )


def _before_reopening(ticket: Ticket) -> tuple[str, str]:
    """Returns who last resolved it, and whose resolution had failed to hold before the latest reopening."""
    turns = ticket.events.filter(kind__in=[Kind.RESOLVED, Kind.REOPENED, Kind.THANKS_DISMISSED])
    turns = turns.exclude(kind=Kind.REOPENED, actor_role=Party.STAFF)
    resolver, undone = "", [""]
    for kind, role, detail in turns.values_list("kind", "actor_role", "detail"):
        if kind == Kind.RESOLVED:
            resolver = role
        elif kind == Kind.REOPENED:
            undone.append(undone[-1] if detail == WITH_SOMETHING_NEW else resolver)
        else:
            undone.pop()
    return resolver, undone[-2]


@transaction.atomic
def hand_back(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    _check_and_lock(ticket, actor, seen, unless_since=(Kind.ASSIGNED, Kind.REPLIED))
    if ticket.is_finished:
        raise Conflict(f"This ticket is {ticket.status}, so there is nothing for the AI to do.")
    if ticket.handler == Handler.AI:
        return
    _change(
        ticket,
        Kind.HANDED_BACK,
        actor=actor,
        status=Status.OPEN,
        handler=Handler.AI,
        assignee=None,
        handoff_reason="",
    )
    signals.handed_back.send(Ticket, ticket=ticket, actor=actor)


@transaction.atomic
def publish(*, ticket: Ticket, actor: User, title: str, seen: int | None = None) -> None:
    """Make it a known issue. Other customers may be told the title, and nothing else of the ticket."""
    title = " ".join(limits.clean_text(title, name="public title", limit=PUBLIC_TITLE_CHARACTERS).split())
    _check_and_lock(ticket, actor, seen, unless_since=PUBLISHING)
    if ticket.is_finished:
        raise Conflict(f"This ticket is {ticket.status}, so it cannot be a known issue.")
    if title != ticket.public_title:
        _change(ticket, Kind.PUBLISHED, actor=actor, detail=f"“{title}”", public_title=title)


@transaction.atomic
def unpublish(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    _check_and_lock(ticket, actor, seen, unless_since=(Kind.PUBLISHED,))
    if ticket.public_title:
        _change(ticket, Kind.UNPUBLISHED, actor=actor, public_title="")
        release_followers(ticket, Follower.News.WITHDRAWN)


def overtaking(user_id: int) -> QuerySet[Event]:
    """Lists the events that could make this user's reply out of date. The desk's own notices cannot."""
    events = Event.objects.filter(kind__in=OVERTAKING).exclude(actor=user_id)
    return events.exclude(kind=Kind.REPLIED, actor_role=Party.SYSTEM)


def _check_and_lock(
    ticket: Ticket, actor: User, seen: int | None = None, *, unless_since: tuple[Kind, ...] = ()
) -> None:
    access.require_team(actor)
    lock(ticket)
    refuse_if_missed(ticket.events.filter(kind__in=unless_since), actor, seen)


def _require_not_closed(ticket: Ticket) -> None:
    if ticket.is_spam:
        raise Conflict("This ticket is marked as spam. Take it out of spam first.")
    if ticket.status == Status.CLOSED:
        raise Conflict("This ticket is closed. You can still add a note.")


def _take_over(ticket: Ticket, actor: User) -> bool:
    """Gives the ticket to staff, and returns whether the AI was working on it."""
    if ticket.handler != Handler.AI:
        return False
    was_with_ai = ticket.is_with_ai
    _change(
        ticket,
        Kind.HANDED_OFF,
        actor=actor,
        status=Status.OPEN if was_with_ai else ticket.status,
        handler=Handler.HUMAN,
        handoff_reason=HandoffReason.TAKEN_OVER,
    )
    signals.taken_over.send(Ticket, ticket=ticket, actor=actor)
    return was_with_ai
