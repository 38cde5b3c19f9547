"""Sends the open tool call, once whoever must decide on it has agreed."""

from agents.diagnosis import checks
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Send
from agents.diagnosis.transitions import Event
from agents.models import CallStatus


def run(context: TicketContext) -> Result:
    problem, call = context.problem, context.problem.call
    assert call
    if call.is_awaiting:
        return Result(Event.NEEDS_DECISION)
    if call.read_only or not (check := checks.recheck(context)):
        return Result(Event.CALL_SENT, Send(call))
    # The problem may have gone while the change waited, so its check goes out in its place.
    problem.held_call = call
    if problem.call and problem.call.status == CallStatus.APPROVED:
        return Result(Event.CALL_SENT, *check, Send(problem.call))
    return Result(Event.STAY, *check)
