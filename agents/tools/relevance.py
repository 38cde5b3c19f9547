"""Keeps a call's rules from reading a look-up that was about something else.

Otherwise the model could look up a small charge, and then refund a large one at the small one's risk.
"""

from collections.abc import Collection

from agents.models import Problem, ToolCall
from agents.tools import values
from policies.expressions.scope import members, names_in
from policies.expressions.templates import as_text
from policies.models import Tool


def unrelated_results(tool: Tool, call: ToolCall, problem: Problem) -> dict[str, str]:
    """Returns each such name, with the reason. A result that the call sends or chooses from is related."""
    used = tool.request_names | names_in(*(choice.source for choice in tool.rules.choose_from.values()))
    judged = members(tool.names - used, "results")
    related = _behind(members(used, "results"), call, problem).keys() if judged else set()
    return {
        f"results.{key}": f"{look_up.tool_key} was last called with other arguments than this call's."
        for key in judged
        for look_up in _behind([key], call, problem).values()
        if look_up.tool_key not in related and not _is_about(look_up, call, tool)
    }


def _behind(keys: Collection[str], reader: ToolCall, problem: Problem) -> dict[str, ToolCall]:
    """Returns these tools' calls, and those from which they took their inputs."""
    found: dict[str, ToolCall] = {}
    by_model = reader.source == ToolCall.Source.MODEL
    while calls := values.latest_calls(problem, set(keys) - found.keys(), by_model=by_model):
        found |= calls
        keys = members(names_in(*(each for call in calls.values() for each in call.inputs)), "results")
    return found


def _is_about(look_up: ToolCall, call: ToolCall, tool: Tool) -> bool:
    """A runbook's author may ask anything. The model's look-up must repeat values of the call."""
    is_authored = look_up.source == ToolCall.Source.RUNBOOK
    own = {name: as_text(value) for name, value in call.arguments.items()}
    chosen = [own[name] for name in tool.rules.choose_from if name in own]
    return all(
        own[name] == as_text(value) if name in own else is_authored or as_text(value) in chosen
        for name, value in look_up.arguments.items()
    )
