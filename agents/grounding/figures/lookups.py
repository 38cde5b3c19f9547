"""Writes a tool's JSON result as text, with each number beside the unit that its field implies."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from agents.grounding.figures.vocabulary import ANY_CURRENCY, CURRENCY_CODES, unit_named

_MONEY = re.compile(r"amount|price|total|balance|fee|cost|due|paid|refund|charge|tax|credit|discount")
_UNIX_TIMES = range(10**9, 3 * 10**9)


def as_lines(value: Any, name: str = "", unit: str = "") -> Iterator[str]:
    """`unit` is what a field such as `currency` says of the fields beside and below it."""
    if isinstance(value, dict):
        named = (each for key, each in value.items() if re.search("(?i)currency|^units?$", key))
        unit = next((each for each in named if isinstance(each, str)), unit)
        for key, each in value.items():
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", key).lower()
            yield from as_lines(each, f"{name} {words}" if words == "value" else words, unit)
            # A card's `exp_month` and `exp_year` are such a pair.
            if "month" in key and isinstance(year := value.get(key.replace("month", "year")), int):
                yield f"{each}/{year}"
    elif isinstance(value, list):
        yield f"{len(value)} {name}"
        for each in value:
            yield from as_lines(each, name, unit)
    elif re.fullmatch(r"-?\d{1,20}(\.\d{1,20})?", str(value)):
        yield from _number_lines(str(value).removesuffix(".0"), name, unit, is_whole=isinstance(value, int))
    elif isinstance(value, str):
        yield f"{name}: {value}"


def _number_lines(number: str, name: str, unit: str, *, is_whole: bool) -> Iterator[str]:
    yield f"{name}: {number}"
    is_currency = unit.upper() in CURRENCY_CODES
    if units := [word for word in name.split() if unit_named(word) and word not in ("min", "month", "year")]:
        yield f"{number} {units[-1]}"
    elif unit and not is_currency:
        yield f"{number} {unit}"
    elif _MONEY.search(name):
        yield f"{number} {unit or ANY_CURRENCY}"
        if is_whole and is_currency:  # Payment services count in cents.
            yield f"{Decimal(number) / 100} {unit}"
    if is_whole and int(number) in _UNIX_TIMES:
        moment = datetime.fromtimestamp(int(number), UTC)
        yield f"{moment:%Y-%m-%d %H:%M}, {timezone.localtime(moment):%Y-%m-%d %H:%M}"
