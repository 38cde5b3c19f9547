"""What the AI does to a ticket. The caller holds the ticket's lock, and has checked that it may act."""

from collections.abc import Mapping, Sequence
from functools import partial

from support.models import User
from support.notices import Words
from tickets import notices
from tickets.actions.core import add_message, change, tell_customer
from tickets.models import Event, Handler, HandoffReason, Message, Party, Priority, Status, Ticket

TOOK_THEIR_WORD = "(the AI took their word)"

_change = partial(change, actor=None, role=Party.AI)


def post_ai_message(
    *,
    ticket: Ticket,
    body: Words,
    offers_solution: bool = False,
    citations: Sequence[Mapping[str, str]] = (),
    more_follows: bool = False,
    verbatim: str = "",
) -> Message:
    message = tell_customer(
        ticket,
        body,
        author=None,
        role=Party.AI,
        offers_solution=offers_solution,
        citations=list(citations),
        verbatim=verbatim,
    )
    _change(ticket, Event.Kind.REPLIED, status=Status.OPEN if more_follows else Status.WAITING)
    return message


def post_notice(*, ticket: Ticket, body: Words) -> None:
    """Posts a message from the desk itself. It asks for no reply, so the status stays."""
    tell_customer(ticket, body, author=None, role=Party.SYSTEM)
    change(ticket, Event.Kind.REPLIED, actor=None, role=Party.SYSTEM)


def leave_line(*, ticket: Ticket, body: Words, verbatim: str = "") -> None:
    """Shows in the thread what the customer has just chosen. They know it already, so nothing is mailed."""
    add_message(ticket, body, author=None, role=Party.SYSTEM, verbatim=verbatim)


def ask_approval(*, ticket: Ticket, action: str) -> None:
    _change(ticket, Event.Kind.APPROVAL_ASKED, detail=action, awaits_approval=True)


def record_decision(
    *, ticket: Ticket, kind: Event.Kind, action: str, actor: User | None, role: Party
) -> None:
    """Records that a tool call has stopped waiting for a decision, so an unfinished ticket is open again."""
    status = ticket.status if ticket.is_finished else Status.OPEN
    change(ticket, kind, actor=actor, role=role, detail=action, awaits_approval=False, status=status)


def resolve_with_proof(*, ticket: Ticket, body: Words) -> Message:
    message = tell_customer(ticket, body, author=None, role=Party.AI)
    _change(ticket, Event.Kind.RESOLVED, status=Status.RESOLVED, resolved_by=Party.AI)
    return message


def resolve_on_their_word(*, ticket: Ticket, by_the_ai: bool = False) -> None:
    """Resolves it in the customer's name. A known issue is other customers' too, so staff get it instead."""
    customer = ticket.requester
    if ticket.is_known_issue:
        notice = notices.ISSUE_KEPT_OPEN()
        hand_off(ticket=ticket, reason=HandoffReason.SOLVED_FOR_ONE, notice=notice, customer=customer)
        return
    change(
        ticket,
        Event.Kind.RESOLVED,
        actor=customer,
        role=Party.CUSTOMER,
        detail=TOOK_THEIR_WORD if by_the_ai else "",
        status=Status.RESOLVED,
        resolved_by=Party.CUSTOMER,
    )


def reopen_for_relapse(*, ticket: Ticket, notice: Words, note: str) -> None:
    """Gives staff a resolved ticket whose problem has come back. The note is for them alone."""
    tell_customer(ticket, notice, author=None, role=Party.SYSTEM)
    add_message(ticket, note, author=None, role=Party.SYSTEM, internal=True)
    _change(
        ticket,
        Event.Kind.REOPENED,
        detail=f"({HandoffReason.RELAPSED.label})",
        status=Status.OPEN,
        handler=Handler.HUMAN,
        handoff_reason=HandoffReason.RELAPSED,
        reopened_from=ticket.resolved_by,
        resolved_by="",
    )


def suggest_priority(*, ticket: Ticket, priority: Priority) -> None:
    """A priority that staff have set stands."""
    set_by_staff = ticket.events.filter(kind=Event.Kind.PRIORITISED, actor_role=Party.STAFF)
    if priority != ticket.priority and not set_by_staff.exists():
        _change(ticket, Event.Kind.PRIORITISED, detail=priority.label, priority=priority)


def hand_off(*, ticket: Ticket, reason: HandoffReason, notice: Words, customer: User | None = None) -> None:
    """Give the ticket to staff and tell the customer so. `customer` is given when they pressed the button."""
    if notice:  # there is nothing to tell if the AI never had it
        tell_customer(ticket, notice, author=None, role=Party.SYSTEM)
    change(
        ticket,
        Event.Kind.HANDED_OFF,
        actor=customer,
        role=Party.CUSTOMER if customer else Party.AI,
        detail=f"({reason.label})",
        status=Status.OPEN,
        handler=Handler.HUMAN,
        handoff_reason=reason,
    )
