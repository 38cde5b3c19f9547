"""Sends the open tool call, once whoever must decide on it has agreed."""

from agents.diagnosis import checks, prerequisites
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Send
from agents.diagnosis.transitions import Event
from agents.models import CallStatus


def run(context: TicketContext) -> Result:
    problem, call = context.problem, context.problem.call
    assert call
    if call.is_awaiting:
        return Result(Event.NEEDS_DECISION)
    # The problem may have gone while a change waited, and so may the grounds for it.
    names = prerequisites.names_of_tool(context, call.tool_key)
    if call.read_only or not (first := checks.recheck(context) or prerequisites.look_up(context, names)):
        return Result(Event.CALL_SENT, Send(call))
    problem.held_call = call
    if problem.call and problem.call.status == CallStatus.APPROVED:
        return Result(Event.CALL_SENT, *first, Send(problem.call))
    return Result(Event.STAY, *first)
