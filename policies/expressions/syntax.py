"""Parses JMESPath, and finds the mistakes that are valid syntax but would never give the right answer."""

import re
from typing import Any, ClassVar

from jmespath.parser import Parser

from policies.expressions.errors import Undecided
from policies.expressions.functions import Functions
from policies.expressions.interpreter import Node, nodes
from support.durations import read_duration

PLAIN_PATH = re.compile(r"[A-Za-z_][\w-]*(?:\.[\w-]+)*")
LONGEST = 1000  # Anything longer could nest too deeply to be run.
_HINTS = {
    r"[<>=]\s*-?\d": "A number stands in backticks, such as `90`.",
    r"\.\w+-\w": 'A name with a hyphen stands in double quotes, such as results."my-tool".',
    r"[‘’“”]": "Text stands in straight quotes, such as 'paid'.",
    r"\s(?i:and|or)\s": "Write && for “and”, and || for “or”.",
    r"[^<>=!]=[^=]": "Write == to compare.",
}


class _Parser(Parser):
    """The library reads `!a.b` as `(!a).b`, which never has a value. This reads it as `!(a.b)`."""

    BINDING_POWER = Parser.BINDING_POWER | {"not": Parser.BINDING_POWER["flatten"] - 1}
    _CACHE: ClassVar[dict[str, Any]] = {}


def parse(text: str) -> Node:
    """A plain dotted path may hold hyphens, as keys and ids do. JMESPath itself would want them quoted."""
    if len(text := text.strip()) > LONGEST:
        raise Undecided(f"An expression may have {LONGEST:,} characters at most.")
    if PLAIN_PATH.fullmatch(text):
        text = ".".join(f'"{name}"' for name in text.split("."))
    try:
        return _Parser().parse(text).parsed
    except (ValueError, RecursionError) as error:
        cause = str(error).splitlines()[0].rstrip(":.")
        hint = next((f" {hint}" for mistake, hint in _HINTS.items() if re.search(mistake, text)), "")
        raise Undecided(f"This is not valid JMESPath. {cause}.{hint}") from None


def syntax_error(text: str) -> str | None:
    try:
        found = list(nodes(parse(text)))
    except Undecided as error:
        return str(error)
    errors = (_function_error(node) or _comparison_error(node, text) for node in found)
    return next(filter(None, errors), None) or _reference_error(found)


def _reference_error(found: list[Node]) -> str | None:
    """Each function that needs an & has one by now, so any more stand where a value belongs."""
    called = [
        Functions.FUNCTION_TABLE[node["value"]] for node in found if node["type"] == "function_expression"
    ]
    needed = sum(kind["types"] == ["expref"] for function in called for kind in function["signature"])
    if sum(node["type"] == "expref" for node in found) > needed:
        return "An & stands only before what a function such as sort_by() reads from each item."
    return None


def _function_error(node: Node) -> str | None:
    if node["type"] != "function_expression":
        return None
    name, given = node["value"], node["children"]
    if name not in Functions.FUNCTION_TABLE:
        return f"JMESPath has no function {name}()."
    taken = Functions.FUNCTION_TABLE[name]["signature"]
    if len(given) < len(taken) or (len(given) > len(taken) and not taken[-1].get("variadic")):
        return f"{name}() takes {len(taken)} {'value' if len(taken) == 1 else 'values'}, not {len(given)}."
    for place, (value, kind) in enumerate(zip(given, taken, strict=False), 1):
        if kind["types"] == ["expref"] and value["type"] != "expref":
            return f"Value {place} of {name}() is read from each item, so it must start with &."
    if name == "repeats" and given[-1]["type"] == "literal":
        try:
            read_duration(str(given[-1]["value"]))
        except ValueError as error:
            return str(error)
    return None


def _comparison_error(node: Node, text: str) -> str | None:
    if node["type"] == "comparator" and (right := node["children"][1])["type"] == "field":
        name = right["value"]
        if name in ("true", "false", "null"):
            return f"In JMESPath a bare {name} names a field. Write `{name}`, with the backticks."
        if f'"{name}"' in text:
            return f"In JMESPath double quotes name a field. For text, write '{name}'."
    return None
