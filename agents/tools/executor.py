from agents.models import ToolCall
from agents.tools import values
from agents.tools.built_in import HANDLERS
from policies import dispatch
from policies.outcomes import Outcome


def run(call: ToolCall, *, seconds: float) -> Outcome:
    """Runs a call that has been started. Call this outside any transaction."""
    tool, ticket = call.tool, call.session.its_ticket
    assert tool is not None
    if tool.is_built_in:
        return Outcome("succeeded", HANDLERS[tool.key](ticket, call.arguments))
    return dispatch.call(
        tool,
        subject=values.subject_of(ticket),
        arguments=call.arguments,
        inputs=call.inputs,
        idempotency_key=str(call.idempotency_key),
        seconds=seconds,
    )
