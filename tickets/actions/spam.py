"""Spam is closed without a word to its sender, and kept on a list from which it can be brought back."""

from django.db import transaction

from support.errors import Conflict
from support.models import User
from tickets import access, signals
from tickets.actions.core import change, lock, refuse_if_missed
from tickets.models import Event, Handler, HandoffReason, Party, Status, Ticket

Kind = Event.Kind


@transaction.atomic
def mark_spam(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    access.require_team(actor)
    lock(ticket)
    refuse_if_missed(
        ticket.events.filter(kind__in=[Kind.CUSTOMER_WROTE, Kind.REPLIED, Kind.NOT_SPAM]), actor, seen
    )
    if ticket.is_spam:
        return
    if ticket.is_finished:
        raise Conflict(f"This ticket is {ticket.status}, so it cannot be marked as spam.")
    if ticket.is_known_issue:
        raise Conflict("This ticket is a known issue. Withdraw that first.")
    put_in_spam(ticket=ticket, actor=actor)
    signals.ended.send(Ticket, ticket=ticket, actor=actor)


@transaction.atomic
def mark_not_spam(*, ticket: Ticket, actor: User, seen: int | None = None) -> None:
    access.require_team(actor)
    lock(ticket)
    refuse_if_missed(ticket.events.filter(kind=Kind.SPAM), actor, seen)
    if ticket.is_spam:
        take_out_of_spam(ticket=ticket, actor=actor, role=Party.STAFF)


def put_in_spam(*, ticket: Ticket, actor: User | None) -> None:
    """With no actor, it is the AI that does so. The caller holds the lock."""
    role = Party.STAFF if actor else Party.AI
    change(ticket, Kind.SPAM, actor=actor, role=role, status=Status.CLOSED, is_spam=True, handoff_reason="")


def take_out_of_spam(*, ticket: Ticket, actor: User, role: Party) -> None:
    """It goes to staff, since the AI may well misjudge it again. The caller holds the lock."""
    change(
        ticket,
        Kind.NOT_SPAM,
        actor=actor,
        role=role,
        status=Status.OPEN,
        is_spam=False,
        handler=Handler.HUMAN,
        handoff_reason=HandoffReason.NOT_SPAM,
    )


def was_marked_by_staff(ticket: Ticket) -> bool:
    return ticket.events.filter(kind=Kind.SPAM).values_list("actor_role", flat=True).last() == Party.STAFF
