"""Judges a result by a tool's pass condition.

JMESPath reads a missing field as null, so `!paused` is true of {"error": "maintenance"}. That would be false
proof. Here a condition that depends on a missing field is inconclusive.
"""

from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath.functions import Functions
from jmespath.visitor import TreeInterpreter

from policies.outcomes import Verdict

Node = dict[str, Any]

# These give a list or an object, and null only if there was nothing to take it from.
_COLLECTIONS = {
    *("projection", "filter_projection", "value_projection", "flatten", "slice"),
    *("multi_select_list", "multi_select_dict"),
}


class Missing(LookupError):
    """The condition read something that the result does not have."""


class StrictInterpreter(TreeInterpreter):
    """Raises Missing where JMESPath would make up a null. A null that is in the result is a value."""

    def visit(self, node: Node, value: Any) -> Any:
        found = super().visit(node, value)
        if found is None and node["type"] in _COLLECTIONS:
            raise Missing
        return found

    def visit_field(self, node: Node, value: Any) -> Any:
        if not isinstance(value, dict) or node["value"] not in value:
            raise Missing
        return value[node["value"]]

    def visit_index(self, node: Node, value: Any) -> Any:
        if not isinstance(value, list):
            raise Missing
        return super().visit_index(node, value)

    def visit_or_expression(self, node: Node, value: Any) -> Any:
        return self._either_side(node, value, settled_by=True)

    def visit_and_expression(self, node: Node, value: Any) -> Any:
        return self._either_side(node, value, settled_by=False)

    def _either_side(self, node: Node, value: Any, *, settled_by: bool) -> Any:
        """`a || b` is true when b is, and `a && b` is false when b is, whatever a missing a would be."""
        left, right = node["children"]
        try:
            first = self.visit(left, value)
        except Missing:
            if self.visit(right, value) is settled_by:
                return settled_by
            raise
        return first if self._is_true(first) == settled_by else self.visit(right, value)


def judge(condition: str, result: Any) -> Verdict:
    try:
        parsed = jmespath.compile(condition).parsed
        value = StrictInterpreter().visit(parsed, result)
    except (Missing, ValueError, TypeError, ArithmeticError, RecursionError):  # jmespath raises Python's own
        return Verdict.INCONCLUSIVE
    reads_the_result = any(node["type"] in ("field", "current", "identity") for node in _nodes(parsed))
    if result is None or not reads_the_result or not isinstance(value, bool):
        return Verdict.INCONCLUSIVE
    return Verdict.PASSED if value else Verdict.FAILED


def reads_field(condition: str, name: str) -> bool:
    """The condition must be valid."""
    nodes = _nodes(jmespath.compile(condition).parsed)
    return any(node["type"] == "field" and node["value"] == name for node in nodes)


def condition_error(condition: str) -> str | None:
    """Finds bad syntax, and mistakes that are valid syntax but would never judge correctly."""
    try:
        nodes = list(_nodes(jmespath.compile(condition).parsed))
    except (ValueError, RecursionError) as error:
        return f"This is not valid JMESPath. {str(error).splitlines()[0].rstrip(':.')}."
    for node in nodes:
        if node["type"] == "function_expression" and node["value"] not in Functions.FUNCTION_TABLE:
            return f"JMESPath has no function {node['value']}()."
        if node["type"] == "comparator" and (right := node["children"][1])["type"] == "field":
            name = right["value"]
            if name in ("true", "false", "null"):
                return f"In JMESPath a bare {name} names a field. Write `{name}`, with the backticks."
            if f'"{name}"' in condition:
                return f"In JMESPath double quotes name a field. For text, write '{name}'."
    return None


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        if isinstance(child, dict):  # a slice's children are numbers
            yield from _nodes(child)
