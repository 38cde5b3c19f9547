"""Makes the look-ups that the next diagnosis waits for: the product's context, or one that the model wants.

A new message stays unread meanwhile, so that the model answers it with the results in hand.
"""

from agents.diagnosis import tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Recover, Result, Send
from agents.diagnosis.transitions import Event
from agents.models import CallStatus, ToolCall


def run(context: TicketContext) -> Result:
    problem, call = context.problem, context.problem.look_up
    if call and call.status == CallStatus.APPROVED:
        return Result(Event.STAY, Send(call))
    if call and call.status == CallStatus.STARTED:  # The worker that sent it has died.
        return Result(Event.STAY, Recover(call))

    problem.look_up, context.memory.question_awaits_sign_in = None, False
    is_the_models = call and call.source == ToolCall.Source.MODEL
    if call and is_the_models and (handed_off := tool_calls.take_models_call(context, call)):
        return handed_off
    if key := context.next_look_up:
        context.memory.looked_up.append(key)
        call = ToolCall(session=context.session, source=ToolCall.Source.CONTEXT, tool_key=key)
        return Result(Event.STAY, tool_calls.propose_look_up(context, call))
    return Result(Event.NEEDS_THE_MODEL)
