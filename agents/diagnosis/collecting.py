"""What a `collect` step offers the customer, and which replies it takes."""

import re
from collections import Counter
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from typing import Any

from agents.diagnosis import notices
from policies import conditions
from policies.expressions.errors import Undecided
from policies.expressions.interpreter import ONLY_A_PAGE
from policies.expressions.paging import Page
from policies.expressions.scope import Scope
from policies.expressions.templates import as_words
from runbooks.steps import MOST_ITEMS, Collect, Options
from support.limits import shorten
from support.notices import Notice

MOST_WRONG_ANSWERS = 3
LONGEST_LABEL = 150
LONGEST_TEXT = 500

_LIMITS = {
    "maximum": notices.AT_MOST,
    "exclusiveMaximum": notices.LESS_THAN,
    "minimum": notices.AT_LEAST,
    "exclusiveMinimum": notices.MORE_THAN,
    "maxLength": notices.TOO_LONG,
    "minLength": notices.TOO_SHORT,
}
_NUMBER = re.compile(r"-?\d{1,15}(?:\.\d{1,15})?")
_FIGURE = re.compile(r"(?<![\d.,])[.,]?\d+(?:[.,]\d+)*")


class Unusable(Exception):
    """The reply gives no value that fits. The notice tells the customer why."""

    def __init__(self, notice: Notice) -> None:
        super().__init__(notice)
        self.notice = notice


def options(step: Collect, scope: Scope) -> list[dict[str, Any]]:
    """Returns the label and the value of each button. A step that takes a typed value has none."""
    if step.choose_from:
        pairs = _listed(step.choose_from, scope)
    else:
        pairs = [(as_words(value, "enum"), value) for value in step.menu]
    seen: Counter[str] = Counter()
    offered = []
    for label, value in pairs:
        label = written = shorten(label, LONGEST_LABEL)
        while seen[label.casefold()]:
            seen[written.casefold()] += 1
            label = f"{written} ({seen[written.casefold()]})"
        seen[label.casefold()] = 1
        offered.append({"label": label, "value": value})
    return offered


def read(step: Collect, proposed: str | None, *, reply: str) -> Any:
    """Returns the value that the model found in the reply, if the customer's own words bear it out."""
    kind = step.value_schema.get("type", "string")
    # The model may have seen a lone word only as "[email]". If it found no value, "dunno" is not one.
    is_checked = kind != "string" or not step.value_schema.keys().isdisjoint({"pattern", "format"})
    is_bare = len(reply.split()) == 1 and (is_checked or bool(proposed))
    value = None
    for text in filter(None, [(proposed or "").strip(), reply.strip().rstrip(".") if is_bare else ""]):
        value = _text(text, reply) if kind == "string" else _number(text, reply)
        if value is not None:
            break
    if value is None:
        raise Unusable(notices.JUST_THE_VALUE())
    if error := step.value_error(value):
        if kind == "integer" and error.validator == "type":
            raise Unusable(notices.WHOLE_NUMBER())
        beyond = _LIMITS.get(str(error.validator))
        raise Unusable(beyond(limit=error.validator_value) if beyond else notices.JUST_THE_VALUE())
    return value


def _listed(choose_from: Options, scope: Scope) -> list[tuple[str, Any]]:
    items, source = scope.items(choose_from.source), choose_from.source
    if isinstance(items, Page):
        raise Undecided(f"The customer cannot choose from {source}. {ONLY_A_PAGE}")
    if not 0 < len(items) <= MOST_ITEMS:
        count = f"{len(items)} items, and the limit is {MOST_ITEMS}" if items else "nothing in it"
        raise Undecided(f"The customer cannot choose from {source}, which has {count}.")
    try:
        labels = [as_words(conditions.reshape(choose_from.label, item), choose_from.label) for item in items]
        values = [conditions.reshape(choose_from.value, item) for item in items]
    except Undecided as error:
        raise Undecided(f"An item of {source} cannot be offered. {error}") from None
    if not all(labels):
        raise Undecided(f"An item of {source} has an empty “{choose_from.label}”.")
    return list(zip(labels, values, strict=True))


def _text(proposed: str, reply: str) -> str | None:
    """Returns it as the customer spelled it. Part of a word will not do, or A-12 would be found in A-123."""
    if len(proposed) > LONGEST_TEXT:
        return None
    words = r"\s+".join(map(re.escape, proposed.split()))
    found = re.search(rf"(?<![0-9A-Za-z]){words}(?![0-9A-Za-z])", reply, re.IGNORECASE)
    return " ".join(found[0].split()) if found else None


def _number(proposed: str, reply: str) -> int | float | None:
    """A number that is spelled out is the model's to read. One in digits must be in the reply."""
    if not _NUMBER.fullmatch(proposed):
        return None
    number, figures = Decimal(proposed), _FIGURE.findall(reply)
    if figures and abs(number) not in {reading for figure in figures for reading in _readings(figure)}:
        return None
    if number < 0 and figures and not re.search(r"[-\N{MINUS SIGN}] ?\d|minus", reply):
        return None
    return int(number) if number == int(number) else float(number)


def _readings(figure: str) -> list[Decimal]:
    """1,500 and 1.500 are each a thousand and a half in one country, and one and a half in another."""
    found = []
    for point, separator in (".,", ",."):
        whole, _, fraction = figure.partition(point)
        if separator not in whole or re.fullmatch(rf"[1-9]\d{{0,2}}(?:[{separator}]\d{{3}})+", whole):
            with suppress(InvalidOperation):
                found.append(Decimal(f"{whole.replace(separator, '')}.{fraction}"))
    return found
