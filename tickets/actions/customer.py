"""What a customer does to their ticket."""

from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from support.errors import Conflict
from support.models import User
from support.notices import Notice, text_of
from tickets import access, extensions, signals
from tickets.actions.automatic import hand_off, resolve_on_their_word
from tickets.actions.core import add_message, change, check_write_rate, clean_body, lock
from tickets.actions.opening import open_ticket
from tickets.actions.reopening import reopen
from tickets.actions.spam import take_out_of_spam, was_marked_by_staff
from tickets.attachments.storing import Files, atomic_with_files
from tickets.models import Channel, Event, Handler, HandoffReason, Message, Party, Status, Ticket
from tickets.person_requests import ASKED_DETAIL, ASKED_FOR_A_PERSON

_change = partial(change, role=Party.CUSTOMER)


@atomic_with_files()
def write_as_customer(
    *,
    ticket: Ticket,
    actor: User,
    body: str | Notice,
    channel: Channel,
    quoted: str = "",
    files: Files = (),
    answers_our_mail: bool = False,
    seen_at: datetime | None = None,
) -> Message:
    """The message lands on a new, linked ticket if this one is closed, other than as spam.

    A mail never confirms who wrote it. Unless it answers one of ours, it even ends an earlier confirmation,
    or a forged From could steer the AI's tools on the customer's account.

    `seen_at` is the time up to which the writer had seen the thread, if that is known.
    """
    access.require_requester(actor, ticket)
    body = body if isinstance(body, Notice) else clean_body(body, files)  # A notice is a button's words.
    check_write_rate(actor)
    lock(ticket)
    if ticket.status == Status.CLOSED and not ticket.is_spam:
        follow_up = open_ticket(
            actor=actor,
            product=ticket.product,
            category=ticket.category,
            subject=ticket.subject,
            body=text_of(body, ticket.language),
            channel=channel,
            quoted=quoted,
            files=files,
            follows=ticket,
        )
        _change(ticket, Event.Kind.FOLLOWED_UP, actor=actor, detail=f"#{follow_up.pk}")
        return follow_up.messages.earliest("id")

    message = add_message(ticket, body, author=actor, role=Party.CUSTOMER, files=files, quoted=quoted)
    if ticket.is_spam and not (channel == Channel.MAIL and was_marked_by_staff(ticket)):
        take_out_of_spam(ticket=ticket, actor=actor, role=Party.CUSTOMER)
    if ticket.status == Status.RESOLVED and not _reply_will_be_read(ticket):
        reopen(ticket=ticket)
    if channel == Channel.MAIL and ticket.identity_confirmed and not answers_our_mail:
        change(ticket, Event.Kind.IDENTITY_DOUBTED, actor=None, role=Party.SYSTEM, identity_confirmed=False)
    opened: dict[str, Any] = {} if ticket.is_finished else {"status": Status.OPEN}
    _change(
        ticket,
        Event.Kind.CUSTOMER_WROTE,
        actor=actor,
        has_unread_reply=ticket.status == Status.RESOLVED,
        identity_confirmed=ticket.is_confirmed_after_reply(channel),
        **opened,
    )
    signals.customer_wrote.send(
        Ticket, ticket=ticket, actor=actor, message=message, channel=channel, seen_at=seen_at
    )
    return message


@transaction.atomic
def request_person(*, ticket: Ticket, actor: User) -> None:
    access.require_requester(actor, ticket)
    lock(ticket)
    if ticket.status == Status.CLOSED and not ticket.is_spam:
        raise Conflict(_("This ticket is closed. Write a reply to start a new one."))
    if ticket.handler != Handler.AI:  # the way out from the AI is never barred
        check_write_rate(actor)
    if ticket.status == Status.RESOLVED:
        reopen(ticket=ticket)
    elif ticket.is_spam:
        take_out_of_spam(ticket=ticket, actor=actor, role=Party.CUSTOMER)
    signals.person_requested.send(Ticket, ticket=ticket, actor=actor)
    if (ticket.handler, ticket.status) != (Handler.HUMAN, Status.OPEN) or ticket.may_be_thanks:
        hand_off(ticket=ticket, reason=HandoffReason.HUMAN_REQUESTED, notice="", customer=actor)
    elif not ticket.events.filter(ASKED_FOR_A_PERSON).exists():
        # Staff have it already, for a reason that stands. The event keeps it out of a bulk hand-back.
        _change(ticket, Event.Kind.HANDED_OFF, actor=actor, detail=ASKED_DETAIL)


@transaction.atomic
def mark_solved(
    *, ticket: Ticket, actor: User, channel: Channel = Channel.PORTAL, message_id: int | None = None
) -> None:
    """The customer says that a message solved it. The ticket ends, unless the AI has more to do first."""
    access.require_requester(actor, ticket)
    lock(ticket)
    if not any(each.takes_solved(ticket, channel, message_id) for each in extensions.installed()):
        end_as_customer(ticket=ticket, actor=actor)


@transaction.atomic
def end_as_customer(*, ticket: Ticket, actor: User) -> None:
    """Resolves the ticket in their name at once, whatever the AI or its checks say."""
    access.require_requester(actor, ticket)
    lock(ticket)
    if ticket.is_finished or (ticket.is_known_issue and ticket.is_kept_open_for_others):
        return
    check_write_rate(actor)
    resolve_on_their_word(ticket=ticket)
    signals.ended.send(Ticket, ticket=ticket, actor=actor)


@transaction.atomic
def confirm_identity(*, ticket: Ticket, actor: User, was_awaited: bool = False) -> None:
    """The person whom the ticket names has signed in. If that was awaited, it is open again."""
    access.require_requester(actor, ticket)
    lock(ticket)
    if not ticket.identity_confirmed:
        _change(
            ticket,
            Event.Kind.IDENTITY_CONFIRMED,
            actor=actor,
            identity_confirmed=True,
            status=Status.OPEN if was_awaited else ticket.status,
        )


def _reply_will_be_read(ticket: Ticket) -> bool:
    return ticket.has_unread_reply or any(each.reads_replies(ticket) for each in extensions.installed())
