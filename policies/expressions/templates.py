"""Finds the expressions that stand in braces in a text, and fills them in.

Braces hold an expression only if it starts with a known name or a function, so GraphQL stays as it is.
"""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from policies.expressions.errors import Undecided
from policies.expressions.functions import Functions
from policies.expressions.scope import ROOTS, Scope, names_in
from support.limits import shorten

LONGEST_VALUE_SHOWN = 200

_NAME = rf"(?:{'|'.join(ROOTS)})(?:[.\[}}]|\s*[|&=!<>])"
_CALL = rf"(?:{'|'.join(Functions.FUNCTION_TABLE)})\((?!\s*\w+\s*:)"  # GraphQL names its arguments.
_OPENING = re.compile(rf"\{{(?={_NAME}|{_CALL})")
# A request has no escape, and may hold another language, such as {customer="7"} or {sum(amount)}.
# So there the braces must read a value.
_VALUE = rf"\b(?:(?:{'|'.join(ROOTS)})\.|today\b(?!\s*(?:[\w{{(:]|=[^=]))|item\}})"
_OPENING_IN_A_REQUEST = re.compile(rf"\{{(?=(?={_NAME}){_VALUE}|{_CALL}(?:[^{{}}]|\{{\w+:)*?{_VALUE})")
_QUOTED_OR_BRACE = re.compile(r"""(['"`])(?:\\.|(?!\1)[^\\])*\1|[{}]""", re.DOTALL)


@dataclass(frozen=True)
class Placeholder:
    expression: str

    def __str__(self) -> str:
        return f"{{{self.expression}}}"


@lru_cache(maxsize=2048)
def split(text: str, *, escapes: bool = False) -> tuple[str | Placeholder, ...]:
    """Raises Undecided if an expression's brace is never closed.

    With `escapes`, as in a runbook, a backslash keeps the braces after it literal. So do doubled braces,
    which other services use for templates of their own.
    """
    parts: list[str | Placeholder] = []
    done = position = 0
    while opening := (_OPENING if escapes else _OPENING_IN_A_REQUEST).search(text, position):
        start = opening.start()
        before = text[start - 1 : start] if escapes else ""
        position = start + 1
        if before == "\\":
            parts.append(text[done : start - 1])
            done = start
        elif before != "{":
            position = _end_of(text, start)
            parts += [text[done:start], Placeholder(text[start + 1 : position - 1])]
            done = position
    return tuple(part for part in [*parts, text[done:]] if part)


def expressions_in(template: Any, *, escapes: bool = False) -> list[str]:
    """Looks through a text, or every text in a JSON value. One with an unclosed brace has none."""
    found = []
    for text in texts_in(template):
        try:
            found += [
                each.expression for each in split(text, escapes=escapes) if isinstance(each, Placeholder)
            ]
        except Undecided:
            continue
    return found


def names_read_by(template: Any, *, escapes: bool = False) -> set[str]:
    return names_in(*expressions_in(template, escapes=escapes))


def texts_in(template: Any) -> Iterator[str]:
    if isinstance(template, str):
        yield template
    elif isinstance(template, dict | list):
        for inner in template.values() if isinstance(template, dict) else template:
            yield from texts_in(inner)


def required(expression: str, scope: Scope) -> Any:
    """Returns a value that can be sent. A service takes an empty filter for none, and lists everything."""
    value = scope.value(expression)
    parts = [value, *(value if isinstance(value, list) else [])]
    if any((each.strip() if isinstance(each, str) else each) in (None, "", [], {}) for each in parts):
        raise Undecided(f"“{expression}” is empty.")
    return value


def fill_arguments(template: Any, scope: Scope) -> Any:
    """Fills a runbook step's arguments. An expression that is a whole value keeps its type."""
    if isinstance(template, dict):
        return {name: fill_arguments(inner, scope) for name, inner in template.items()}
    if isinstance(template, list):
        return [fill_arguments(inner, scope) for inner in template]
    if not isinstance(template, str):
        return template
    parts = split(template, escapes=True)
    values = [required(each.expression, scope) if isinstance(each, Placeholder) else each for each in parts]
    return values[0] if len(values) == 1 else "".join(map(as_text, values))


def fill_words(template: str, scope: Scope, *, encode: Callable[[str], str] | None = None) -> str:
    """Fills a text that people will read. With no `encode`, a long value is only shortened."""
    encode = encode or partial(shorten, limit=LONGEST_VALUE_SHOWN)
    return "".join(
        encode(as_words(scope.value(part.expression), part.expression))
        if isinstance(part, Placeholder)
        else part
        for part in split(template, escapes=True)
    )


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_words(value: Any, expression: str) -> str:
    """Returns one line. An object is refused, because it would show every field that the service sent."""
    if value is None or isinstance(value, dict):
        raise Undecided(
            f"“{expression}” is {'null' if value is None else 'an object'}, which cannot be shown."
        )
    if isinstance(value, list):
        return ", ".join(as_words(item, expression) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return " ".join(as_text(int(value) if isinstance(value, float) and value.is_integer() else value).split())


def _end_of(text: str, start: int) -> int:
    depth = 0
    for token in _QUOTED_OR_BRACE.finditer(text, start):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if depth == 0:
            return token.end()
    raise Undecided(f"The brace in “{text[start : start + 40]}” is never closed.")
