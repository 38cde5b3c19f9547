"""Makes the look-ups that the next diagnosis waits for: the product's context, or one that the model wants.

A new message stays unread meanwhile, so that the model answers it with the results in hand.
"""

from agents.diagnosis import prerequisites, tool_calls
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
    if following := _for_the_model(context) or _for_context(context):
        return Result(Event.STAY, tool_calls.propose_look_up(context, following))
    return Result(Event.NEEDS_THE_MODEL)


def _for_the_model(context: TicketContext) -> ToolCall | None:
    """Returns the look-up that the model wants, once those that it reads have been made."""
    session, wanted = context.session, context.memory.wanted_look_up
    if wanted is None:
        return None
    if key := prerequisites.take_next(context, prerequisites.names_of_tool(context, wanted.key)):
        return ToolCall(session=session, source=ToolCall.Source.CONTEXT, tool_key=key)
    context.memory.wanted_look_up = None
    return ToolCall(
        session=session,
        diagnosis=session.diagnoses.last(),
        source=ToolCall.Source.MODEL,
        tool_key=wanted.key,
        arguments=wanted.arguments,
        justification=wanted.justification,
    )


def _for_context(context: TicketContext) -> ToolCall | None:
    if (key := context.next_look_up) is None:
        return None
    context.memory.looked_up.append(key)
    context.memory.fetched.append(key)
    return ToolCall(session=context.session, source=ToolCall.Source.CONTEXT, tool_key=key)
