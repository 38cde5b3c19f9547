"""The effects with which a phase proposes or cancels a tool call."""

from typing import Any

from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import AskApproval, CancelCalls, Effect, Save
from agents.diagnosis.messages import Kind, say
from agents.models import CallStatus, ToolCall
from agents.tools import calls


def propose(
    context: TicketContext, source: ToolCall.Source, key: str, arguments: Any, justification: str = ""
) -> tuple[ToolCall, list[Effect]]:
    """Puts a call to the gate, and makes it the problem's open call whatever the gate rules."""
    call = context.problem.call = ToolCall(
        session=context.session,
        diagnosis=context.problem.diagnosis,
        source=source,
        tool_key=key[:100],
        arguments=arguments,
        justification=justification,
    )
    calls.rule_on_new_call(call, context.ticket)
    effects: list[Effect] = [Save(call)]
    if call.is_awaiting:
        effects.append(say(context, Kind.NOTICE, waiting_notice(call)))
    if call.status == CallStatus.AWAITING_APPROVAL:
        effects.append(AskApproval(call))
    return call, effects


def cancel(context: TicketContext, why: str) -> list[Effect]:
    problem = context.problem
    if problem.call is None:
        return []
    if problem.baseline == problem.call:
        problem.baseline = None
    problem.call = problem.held_call = None
    return [CancelCalls(why)]


def waiting_notice(call: ToolCall) -> str:
    """It uses only the admin's words. The portal shows the model's arguments, as plain text."""
    if call.status == CallStatus.AWAITING_CONSENT:
        opening = "With your consent, I can do this for you. Allow or decline it on this ticket's page."
    else:
        opening = "I have asked our team to approve this, and will carry on as soon as they decide."
    return f"{opening}\n\n> {call.description}"
