"""Parses JMESPath, and finds the mistakes that are valid syntax but would never give the right answer."""

import re

import jmespath

from policies.expressions.errors import Undecided
from policies.expressions.functions import Functions
from policies.expressions.interpreter import Node, nodes
from support.durations import read_duration

PLAIN_PATH = re.compile(r"[A-Za-z_][\w-]*(?:\.[\w-]+)*")
_BARE_NUMBER = re.compile(r"[<>=]\s*-?\d")


def parse(text: str) -> Node:
    """A plain dotted path may hold hyphens, as keys and ids do. JMESPath itself would want them quoted."""
    if PLAIN_PATH.fullmatch(text := text.strip()):
        text = ".".join(f'"{name}"' for name in text.split("."))
    try:
        return jmespath.compile(text).parsed
    except (ValueError, RecursionError) as error:
        cause = str(error).splitlines()[0].rstrip(":.")
        hint = " A number stands in backticks, such as `90`." if _BARE_NUMBER.search(text) else ""
        raise Undecided(f"This is not valid JMESPath. {cause}.{hint}") from None


def syntax_error(text: str) -> str | None:
    try:
        found = list(nodes(parse(text)))
    except Undecided as error:
        return str(error)
    errors = (_function_error(node) or _comparison_error(node, text) for node in found)
    return next(filter(None, errors), None)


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
