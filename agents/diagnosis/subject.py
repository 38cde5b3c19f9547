"""A ticket as the runner sees it."""

from agents.diagnosis import actions
from agents.subjects import Subject
from tickets import actions as desk

TICKET = Subject(
    give_up=lambda session, reason, detail: actions.escalate(session=session, reason=reason, detail=detail),
    product_id=lambda session: session.its_ticket.product_id,
    lock=lambda session: desk.lock(session.its_ticket),
)
