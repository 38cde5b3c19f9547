"""Reads a rule's expression again, with plain JMESPath and the stored results that came before a call.

The engine's own functions, and the names that it binds inside a filter, are unknown here.
"""

import re
from collections.abc import Iterator
from typing import Any

import jmespath
from django.db.models import QuerySet
from jmespath.exceptions import JMESPathError

from agents.models import CallStatus, ToolCall

_RESULT = re.compile(r'\bresults\."?([\w-]+)')
_READ_OTHERWISE = re.compile(r"\b(customer|ticket|today|steps)\b|\[\?.*\b(arguments|chosen|results)\.")


def tools_read_by(expression: str) -> list[str]:
    return _RESULT.findall(expression)


def earlier_results(call: ToolCall) -> QuerySet[ToolCall]:
    """The calls on its ticket that had succeeded when it started."""
    earlier = ToolCall.objects.filter(
        session__ticket=call.session.ticket_id, finished_at__lte=call.started_at or call.created_at
    )
    return earlier.filter(status=CallStatus.SUCCEEDED)


def read(expression: str, call: ToolCall) -> Any:
    """Returns None where it cannot tell."""
    values = {"arguments": call.arguments, "chosen": {}}
    for name, choice in call.rules.get("choose_from", {}).items():
        if re.search(rf"\bchosen\b(?!\.)|\bchosen\.\"?{re.escape(name)}\b", expression):
            if (item := _chosen(choice, call.arguments.get(name), call)) is None:
                return None
            values["chosen"][name] = item
    return _search(expression, call, values)


def texts_in(value: Any) -> Iterator[str]:
    """Yields each key and each single value. An id may be 17 in a list, and "17" in an argument."""
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for inner in value:
            yield from texts_in(inner)
    else:
        yield str(value)


def _chosen(choice: dict[str, str], wanted: Any, call: ToolCall) -> Any:
    listed = _search(choice["list"], call, {})
    items = listed if isinstance(listed, list) else []
    return next((item for item in items if str(_try(choice.get("value", "@"), item)) == str(wanted)), None)


def _search(expression: str, call: ToolCall, values: dict[str, Any]) -> Any:
    keys = tools_read_by(expression)
    earlier = earlier_results(call).filter(session=call.session_id, tool_key__in=keys)
    calls = list(earlier)
    latest = {each.tool_key: each for each in calls}
    # A runbook passes over a call that someone else aimed, so it may have read an earlier one.
    is_unclear = any(latest[each.tool_key].arguments not in ({}, each.arguments) for each in calls)
    if _READ_OTHERWISE.search(expression) or latest.keys() != set(keys) or is_unclear:
        return None
    return _try(expression, values | {"results": {key: each.result for key, each in latest.items()}})


def _try(expression: str, value: Any) -> Any:
    try:
        return jmespath.search(expression, value)
    except (JMESPathError, TypeError):
        return None
