"""The customer's account, which the product's tools and the customer read and change."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import jmespath

from agents.evaluation.simulations.fields import Symptom, ToolBehaviour
from policies.conditions import judge
from policies.outcomes import Verdict

_EXPRESSION = re.compile(r"\{(.+)\}", re.DOTALL)
NOT_IMPLEMENTED = 501


class Account:
    def __init__(self, state: dict[str, Any], tools: Mapping[str, ToolBehaviour]) -> None:
        self.state, self._tools = state, tools
        self.errors: list[str] = []  # These are mistakes in the file, which only a call could show.

    def change(self, sets: dict[str, Any], arguments: Any = None) -> None:
        self.state = merged(self.state, self._fill(sets, arguments))

    def answer(self, key: str, arguments: dict[str, Any], *, read_only: bool) -> Any:
        """Returns a tool's JSON, or an error status. A change may be made and still answer with an error."""
        if key not in self._tools and not read_only:
            self.errors.append(f"the file does not say under “tools” what {key} does")
            return NOT_IMPLEMENTED
        tool = self._tools.get(key, ToolBehaviour())
        self.change(tool.sets, arguments)
        if tool.fails:
            return tool.fails
        result = self.state if tool.returns is None else self._fill(tool.returns, arguments)
        return result if isinstance(result, dict | list) else {"result": result}

    def noticed(self, symptoms: list[Symptom]) -> list[str]:
        return [each.notices for each in symptoms if judge(each.when, self.state) == Verdict.PASSED]

    def _fill(self, template: Any, arguments: Any) -> Any:
        if isinstance(template, dict):
            return {name: self._fill(value, arguments) for name, value in template.items()}
        if isinstance(template, list):
            return [self._fill(item, arguments) for item in template]
        if not (isinstance(template, str) and (found := _EXPRESSION.fullmatch(template))):
            return template
        try:
            return jmespath.search(found[1], {"account": self.state, "arguments": arguments or {}})
        except (ValueError, TypeError) as error:
            self.errors.append(f"the expression {template} failed: {error}")
            return None


def merged(state: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Fields inside fields are changed one by one. Any other value, such as a list, is replaced whole."""

    def changed(old: Any, new: Any) -> Any:
        return merged(old, new) if isinstance(old, dict) and isinstance(new, dict) and new else new

    return state | {name: changed(state.get(name), value) for name, value in changes.items()}


def expressions_in(template: Any) -> Iterator[str]:
    if isinstance(template, dict | list):
        for inner in template.values() if isinstance(template, dict) else template:
            yield from expressions_in(inner)
    elif isinstance(template, str) and (found := _EXPRESSION.fullmatch(template)):
        yield found[1]
