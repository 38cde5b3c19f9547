"""Starts and ends the reading of a reply to a resolved ticket. The caller holds the ticket's lock."""

from agents.diagnosis import actions, handoff
from agents.diagnosis.after_resolution.meaning import Meaning
from agents.diagnosis.phases.route import priority_when_upset
from agents.models import Session, Status
from agents.models.domains import DIAGNOSIS, READER
from knowledge.models import Article
from tickets import actions as desk
from tickets.models import Handler, Party, Ticket
from tickets.models import HandoffReason as Reason
from tickets.models import Status as TicketStatus

FOR_A_PERSON = {Meaning.WANTS_PERSON: Reason.HUMAN_REQUESTED, Meaning.UPSET: Reason.UPSET}


def can_read(ticket: Ticket) -> bool:
    if actions.active_session(ticket) or actions.why_not_start(ticket, agent=READER):
        return False
    return Article.objects.retrievable().filter(product=ticket.product_id).exists()


def start(*, ticket: Ticket) -> None:
    written = ticket.messages.filter(author_role=Party.CUSTOMER).order_by("-id").values_list("id", flat=True)
    trigger, before = Session.Trigger.AFTER_RESOLUTION, written[1:].first() or 0
    actions.start_session(ticket=ticket, agent=READER, trigger=trigger, read_message_id=before)


def finish(*, session: Session, meaning: Meaning, is_upset: bool) -> None:
    ticket = session.its_ticket
    actions.end(session=session, status=Status.CANCELLED)
    if meaning == Meaning.THANKS:
        desk.accept_thanks(ticket=ticket)
    elif ticket.status == TicketStatus.CLOSED:
        desk.tell_it_was_closed(ticket=ticket)
    elif meaning == Meaning.SOMETHING_NEW and ticket.handler == Handler.AI:
        desk.reopen(ticket=ticket, handler=Handler.AI, is_new=True)
        trigger, before = Session.Trigger.AFTER_RESOLUTION, session.read_message_id
        actions.start_session(ticket=ticket, agent=DIAGNOSIS, trigger=trigger, read_message_id=before)
    else:
        _reopen_for_staff(ticket, meaning)
        if is_upset:
            desk.suggest_priority(ticket=ticket, priority=priority_when_upset(ticket))


def _reopen_for_staff(ticket: Ticket, meaning: Meaning) -> None:
    was_with_ai = ticket.handler == Handler.AI
    desk.reopen(ticket=ticket, is_new=meaning == Meaning.SOMETHING_NEW)
    if reason := FOR_A_PERSON.get(meaning):
        desk.hand_off(ticket=ticket, reason=reason, notice=handoff.notice(reason) if was_with_ai else "")


def stop(*, ticket: Ticket) -> None:
    """Something else has reopened the ticket, so staff will read the reply."""
    session = actions.active_session(ticket)
    if session and session.only_reads:
        actions.end(session=session, status=Status.CANCELLED)
