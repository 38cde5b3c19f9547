"""Judges a result by a tool's pass condition."""

from collections.abc import Iterator
from typing import Any

import jmespath
from jmespath import ast
from jmespath.functions import Functions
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
        if value and not _is_shown(expression.parsed, result, to_be=True):
            return Verdict.INCONCLUSIVE
    except (ValueError, TypeError, ArithmeticError, RecursionError):  # jmespath lets Python's own through
        return Verdict.INCONCLUSIVE
    return Verdict.PASSED if value else Verdict.FAILED


def condition_fault(condition: str) -> str | None:
    """Bad syntax, or a slip that is good syntax and would never judge rightly."""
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


def _is_shown(node: Node, result: Any, *, to_be: bool) -> bool:
    """A pass is proof, so it cannot rest on a missing field, as `active && !paused` otherwise would."""
    children = node["children"]
    match node["type"]:
        case "not_expression":
            return _is_shown(children[0], result, to_be=not to_be)
        case "and_expression" | "or_expression":
            needs = all if to_be == (node["type"] == "and_expression") else any
            return needs(_is_shown(child, result, to_be=to_be) for child in children)
    is_true = not _evaluate(ast.not_expression(node), result)  # by JMESPath's idea of truth
    return is_true == to_be and _finds_a_field(node, result)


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
