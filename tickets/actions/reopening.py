"""What a customer's reply does to a resolved ticket. The caller holds the ticket's lock."""

from tickets import notices
from tickets.actions.automatic import post_notice
from tickets.actions.core import change
from tickets.models import Event, Handler, HandoffReason, Party, Status, Ticket

WITH_SOMETHING_NEW = "with something new"


def reopen(
    *, ticket: Ticket, handler: Handler = Handler.HUMAN, is_new: bool = False, detail: str = ""
) -> None:
    """`is_new` says that the reply is about something else, so the resolution still counts as having held."""
    change(
        ticket,
        Event.Kind.REOPENED,
        actor=ticket.requester,
        role=Party.CUSTOMER,
        detail=WITH_SOMETHING_NEW if is_new else detail,
        status=Status.OPEN,
        handler=handler,
        handoff_reason=HandoffReason.REOPENED if handler == Handler.HUMAN else "",
        reopened_from=ticket.reopened_from if is_new else ticket.resolved_by,
        resolved_by="",
    )


def reopen_unread(*, ticket: Ticket, reason: HandoffReason) -> None:
    """The AI could not read the reply, so staff get it."""
    if ticket.status == Status.CLOSED:
        tell_it_was_closed(ticket=ticket)
    else:
        reopen(ticket=ticket, detail=f"(the AI could not read the reply: {reason.label})")


def accept_thanks(*, ticket: Ticket) -> None:
    """The reply was only thanks, so the ticket stays as it was."""
    change(ticket, Event.Kind.THANKS_READ, actor=None, role=Party.AI, has_unread_reply=False)


def close_as_thanks(*, ticket: Ticket) -> None:
    """A reply to a closed ticket started this one, and was only thanks."""
    change(ticket, Event.Kind.THANKS_CLOSED, actor=None, role=Party.AI, status=Status.CLOSED)


def tell_it_was_closed(*, ticket: Ticket) -> None:
    """Staff closed the ticket while a reply that would have reopened it was being read."""
    ticket.has_unread_reply = False
    ticket.save(update_fields=["has_unread_reply"])
    post_notice(ticket=ticket, body=notices.CLOSED_MEANWHILE())
