"""Orders the tools whose results another tool, or a runbook's step, reads."""

from collections.abc import Iterable, Mapping

from policies.arguments import argument_error
from policies.expressions.scope import members
from policies.gate import only_looks
from policies.models import Tool


def tools_behind(names: Iterable[str], tools: Mapping[str, Tool]) -> list[Tool]:
    """Returns the tools whose results these names read, each after those whose results it reads itself."""
    ordered: list[Tool] = []
    seen: set[str] = set()

    def add(wanted: Iterable[str]) -> None:
        for key in members(wanted, "results"):
            if key in tools and key not in seen:
                seen.add(key)
                add(tools[key].names)
                ordered.append(tools[key])

    add(names)
    return ordered


def runs_unasked(tool: Tool) -> bool:
    """Code can make this look-up by itself whenever its result is wanted."""
    return only_looks(tool) and tool.key != "escalate" and not argument_error(tool.arguments, {})
