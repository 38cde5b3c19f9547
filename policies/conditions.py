"""The two expressions that read a service's answer: a tool's `result` and its pass condition."""

from typing import Any

from policies.expressions.errors import Undecided
from policies.expressions.interpreter import StrictInterpreter, nodes
from policies.expressions.syntax import parse
from policies.outcomes import Verdict


def reshape(expression: str, answer: Any) -> Any:
    """Raises Undecided."""
    return StrictInterpreter().run(parse(expression), answer)


def passes(condition: str, result: Any) -> bool:
    """Raises Undecided."""
    tree = parse(condition)
    value = StrictInterpreter().run(tree, result)
    if result is None:
        raise Undecided("The answer is empty.")
    if not any(node["type"] in ("field", "current", "identity") for node in nodes(tree)):
        raise Undecided("The condition reads nothing of the answer.")
    if not isinstance(value, bool):
        raise Undecided("The condition is neither true nor false.")
    return value


def judge(condition: str, result: Any) -> Verdict:
    try:
        return Verdict.PASSED if passes(condition, result) else Verdict.FAILED
    except Undecided:
        return Verdict.INCONCLUSIVE


def reads_field(expression: str, name: str) -> bool:
    """The expression must be valid."""
    return any(node["type"] == "field" and node["value"] == name for node in nodes(parse(expression)))
