"""Makes the look-ups whose results a call or a step reads, so that no author or model has to remember to."""

from collections.abc import Collection
from datetime import datetime

from django.utils import timezone

from agents.diagnosis import tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect
from agents.grounding.look_ups import FRESH_FOR
from agents.models import CallStatus, ToolCall
from agents.tools import values
from policies.chains import runs_unasked, tools_behind
from policies.expressions.scope import members
from policies.gate import waits_for_identity
from policies.models import Tool
from runbooks.steps import If, Step, UseTool


def look_up(context: TicketContext, names: Collection[str]) -> list[Effect]:
    """Proposes the next look-up that these names need, as the problem's open call. There may be none."""
    key = take_next(context, names)
    return tool_calls.propose(context, ToolCall.Source.CONTEXT, key, {})[1] if key else []


def take_next(context: TicketContext, names: Collection[str]) -> str | None:
    """Returns a tool that has no current result. One that fails is not tried again at once."""
    keys = [
        tool.key for tool in _behind(context, names) if runs_unasked(tool) and context.can_look_up(tool.key)
    ]
    latest, since = values.latest_calls(context.problem, keys), _current_since(context)
    for key in keys:
        call = latest.get(key)
        # A step or an admin may have changed the request, so each outdated call earns one more try.
        attempt = f"{key} after {call.pk}" if call and values.is_outdated(call, context.problem) else key
        if attempt not in context.memory.fetched and (attempt != key or not _is_current(call, since)):
            context.memory.fetched += {key, attempt}
            return key
    return None


def names_of_tool(context: TicketContext, key: str) -> set[str]:
    return {name for tool in context.tools if tool.key == key for name in tool.names}


def names_of_step(context: TicketContext, step: Step) -> set[str]:
    return step.names | (names_of_tool(context, step.tool) if isinstance(step, UseTool) else set())


def can_be_met(context: TicketContext, tool: Tool) -> bool:
    """Whether each value that the tool reads is there, or is one that code can look up."""
    behind = [each for each in _behind(context, tool.names) if runs_unasked(each)]
    names = tool.names.union(*(each.names for each in behind)) - {f"results.{each.key}" for each in behind}
    needed = {name for name in names if name.startswith(("results.", "steps."))}
    return not needed or needed <= context.scope_for(needed).values.keys()


def waits_for_sign_in(context: TicketContext, step: Step) -> bool:
    """A step waits if it acts on the account, reads it, or goes by who the customer is."""
    if context.ticket.identity_confirmed:
        return False
    own = [f"results.{step.tool}"] if isinstance(step, UseTool) else []
    tools = _behind(context, [*step.names, *own])
    is_about_them = isinstance(step, If | UseTool) and members(step.names, "customer")
    return bool(is_about_them) or any(waits_for_identity(tool, confirmed=False) for tool in tools)


def _behind(context: TicketContext, names: Collection[str]) -> list[Tool]:
    return tools_behind(names, context.tools_by_key) if members(names, "results") else []


def _current_since(context: TicketContext) -> datetime:
    """Any fix may have changed the account."""
    return max([timezone.now() - FRESH_FOR, *(each.fixed_at for each in context.problems if each.fixed_at)])


def _is_current(call: ToolCall | None, since: datetime) -> bool:
    if call is None or call.status != CallStatus.SUCCEEDED:
        return False
    # A call that was given arguments asked something that code cannot ask again.
    was_narrowed = call.source == ToolCall.Source.RUNBOOK and bool(call.arguments)
    return was_narrowed or (not call.arguments and call.finished_at is not None and call.finished_at >= since)
