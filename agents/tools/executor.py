from agents.models import ToolCall
from agents.tools.built_in import HANDLERS
from policies import http_tools
from policies.outcomes import Outcome


def run(call: ToolCall, *, seconds: float) -> Outcome:
    """Runs a call that has been started. Call this outside any transaction."""
    tool, ticket = call.tool, call.session.its_ticket
    assert tool is not None
    if tool.is_built_in:
        return Outcome("succeeded", HANDLERS[tool.key](ticket, call.arguments))
    # Who the customer is comes from the ticket, never from the arguments.
    customer = ticket.requester
    subject = http_tools.Subject(
        email=customer.email, name=customer.trusted_name, customer_id=customer.pk, ticket_id=ticket.pk
    )
    return http_tools.call(
        tool,
        subject=subject,
        arguments=call.arguments,
        idempotency_key=str(call.idempotency_key),
        seconds=seconds,
    )
