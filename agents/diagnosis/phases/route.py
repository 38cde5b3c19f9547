"""Sends the problem the way that the confidence policy decided."""

from agents.diagnosis.context import TicketContext
from agents.diagnosis.decision import Decision
from agents.diagnosis.effects import Result, SuggestPriority
from agents.diagnosis.messages import hand_off
from agents.diagnosis.transitions import Event
from tickets.models import HandoffReason as Reason
from tickets.models import Priority, Ticket

EVENTS = {Decision.TALK: Event.ONLY_TALK, Decision.ASK: Event.UNSURE, Decision.PROCEED: Event.CONFIDENT}


def run(context: TicketContext) -> Result:
    decision = context.decision
    if isinstance(decision, Decision):
        return Result(EVENTS[decision])
    if decision == Reason.UPSET or (decision == Reason.HUMAN_REQUESTED and context.answer.proposal.is_upset):
        return hand_off(context, decision, first=[SuggestPriority(priority_when_upset(context.ticket))])
    errors = context.diagnosis.grounding_faults if decision == Reason.UNGROUNDED else []
    return hand_off(context, decision, "\n".join(errors))


def priority_when_upset(ticket: Ticket) -> Priority:
    return Priority.URGENT if ticket.priority >= Priority.HIGH else Priority.HIGH
