"""Judges a result by a tool's pass condition."""

from typing import Any

import jmespath
from jmespath.parser import ParsedResult

from policies.outcomes import Verdict

Node = dict[str, Any]


def judge(condition: str, result: Any) -> Verdict:
    try:
        expression = jmespath.compile(condition)
        value = expression.search(result)
        # `state == 'healthy'` is false of {"error": "maintenance"}, which says nothing about the fault.
        if not isinstance(value, bool) or not _finds_a_field(expression.parsed, result):
            return Verdict.INCONCLUSIVE
    except (ValueError, TypeError, ArithmeticError, RecursionError):  # jmespath lets Python's own through
        return Verdict.INCONCLUSIVE
    return Verdict.PASSED if value else Verdict.FAILED


def _finds_a_field(node: Node, value: Any) -> bool:
    """Whether anything that this part of the condition reads is there, even as null."""
    children = node["children"]
    match node["type"]:
        case "field":
            return isinstance(value, dict) and node["value"] in value
        case "current" | "identity":
            return value is not None
        case "subexpression" | "pipe":
            for step in children[:-1]:
                value = _evaluate(step, value)
            return _finds_a_field(children[-1], value)
        case "index_expression" | "projection" | "filter_projection" | "flatten":
            return isinstance(_evaluate(children[0], value), list)
        case "value_projection":
            return isinstance(_evaluate(children[0], value), dict)
        case "expref":
            return False
    return any(_finds_a_field(child, value) for child in children)


def _evaluate(node: Node, value: Any) -> Any:
    return ParsedResult("", node).search(value)
