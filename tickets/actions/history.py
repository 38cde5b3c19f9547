"""What a customer wrote before the desk was there to get it.

No signal is sent and no hand-off is recorded, so the AI does not start and nobody is mailed.
"""

from datetime import datetime

from support.models import Product, User
from tickets.actions.core import add_message, lock, record
from tickets.attachments.storing import Files, atomic_with_files
from tickets.models import Channel, Event, Handler, HandoffReason, Message, Party, Status, Ticket


@atomic_with_files()
def import_mail(
    *,
    actor: User,
    product: Product,
    subject: str,
    body: str,
    quoted: str,
    files: Files,
    written_at: datetime,
    answers: Ticket | None,
) -> Message:
    """The mail joins the ticket that it `answers` if that is history too. Otherwise it opens a follow-up."""
    if answers:
        lock(answers)
    if answers and _is_untouched_history(answers):
        ticket, kind = answers, Event.Kind.CUSTOMER_WROTE
    else:
        kind = Event.Kind.OPENED
        ticket = Ticket.objects.create(
            product=product,
            requester=actor,
            identity_confirmed=False,
            channel=Channel.MAIL,
            subject=subject,
            follows=answers,
            handler=Handler.HUMAN,
            handoff_reason=HandoffReason.IMPORTED,
            created_at=written_at,
        )
    message = add_message(
        ticket, body, author=actor, role=Party.CUSTOMER, files=files, quoted=quoted, created_at=written_at
    )
    # In the desk's name, so that it does not count against the customer's writes a minute.
    record(ticket, kind, actor=None, role=Party.SYSTEM)
    return message


def _is_untouched_history(ticket: Ticket) -> bool:
    is_waiting = ticket.status == Status.OPEN and ticket.handoff_reason == HandoffReason.IMPORTED
    return is_waiting and not ticket.assignee_id and not ticket.identity_confirmed
