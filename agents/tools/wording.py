"""How a call is named to people. A page shows `ToolCall.action` as plain text, and needs none of this."""

from agents.models import ToolCall
from support.markdown import inert
from support.notices import Notice, Words


def in_markdown(call: ToolCall) -> str:
    """Names the call for its customer, in their language.

    A description is the admin's own Markdown. A summary holds values from outside, so it stays text.
    """
    return inert(call.customers_action) if call.summary else call.customers_action


def quoted(opening: Notice, call: ToolCall) -> Words:
    return [opening, f"> {in_markdown(call)}"]


def for_staff(call: ToolCall) -> str:
    """Names the call within a line of plain text, such as an event on the timeline."""
    return f"{call.tool_key} (“{call.summary}”)" if call.summary else call.tool_key
