"""The functions that Proofdesk adds to JMESPath. The library finds them by the prefix `_func_`."""

import json
import re
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone
from jmespath import functions
from jmespath.functions import signature

from policies.expressions.errors import Undecided
from support.durations import read_duration

# ISO 4217 gives every other currency two decimals.
_DECIMALS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG", "RWF"), 0),
    **dict.fromkeys(("UGX", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3),
}
# Payment services count these in different units, so any reading could be 100 times off.
_DISPUTED = ("ISK", "MGA", "UGX")
# In seconds this would be the year 5138, so a larger number is in milliseconds.
_LATEST_UNIX_TIME = 10**11


class Functions(functions.Functions):
    @signature({"types": ["array"]})
    def _func_only(self, items: list[Any]) -> Any:
        if len(items) != 1:
            raise Undecided(f"Exactly one match was expected, and the list has {len(items) or 'none'}.")
        return items[0]

    @signature({"types": ["array"]}, {"types": ["expref"]}, {"types": ["expref"]}, {"types": ["string"]})
    def _func_repeats(self, items: list[Any], key: Any, time: Any, within: str) -> list[Any]:
        """Returns each item whose key is that of an item at most this much earlier, oldest first."""
        window = read_duration(within)
        timed = [(_moment(time.visit(time.expression, item)), item) for item in items]
        last_seen: dict[str, datetime] = {}
        repeated = []
        for moment, item in sorted(timed, key=lambda pair: pair[0]):
            value = key.visit(key.expression, item)
            if value is None:
                raise Undecided("repeats() cannot compare an item whose key is null.")
            name = json.dumps(value, sort_keys=True)
            if name in last_seen and moment - last_seen[name] <= window:
                repeated.append(item)
            last_seen[name] = moment
        return repeated

    @signature({"types": ["number"]}, {"types": ["string"]})
    def _func_money(self, amount: float, currency: str) -> str:
        """The amount is in the currency's smallest unit, as payment services give it."""
        if amount != int(amount):
            raise Undecided(f"money() takes whole cents, not {amount}. For dollars and cents, use price().")
        if currency.upper() in _DISPUTED:
            raise Undecided(f"Services differ on the smallest unit of {currency.upper()}. Use price().")
        return _format(Decimal(int(amount)).scaleb(-_DECIMALS.get(currency.upper(), 2)), currency)

    @signature({"types": ["number", "string"]}, {"types": ["string"]})
    def _func_price(self, amount: float | str, currency: str) -> str:
        """The amount is as people write it, such as 19.5 dollars."""
        if not re.fullmatch(r"-?\d+(\.\d+)?", str(amount)):
            raise Undecided("price() needs a number.")
        return _format(Decimal(str(amount)), currency)

    @signature({"types": ["number"]}, {"types": ["number"]})
    def _func_times(self, first: float, second: float) -> float:
        product = Decimal(str(first)) * Decimal(str(second))  # A float would make 0.1 times 3 too much.
        return int(product) if product == int(product) else float(product)

    @signature({"types": ["number", "string"]})
    def _func_days_since(self, time: float | str) -> int:
        return (timezone.now() - _moment(time)).days


def _format(amount: Decimal, currency: str) -> str:
    from babel.numbers import get_currency_symbol  # Most processes never show an amount.

    if not re.fullmatch(r"[A-Za-z]{3}", currency):
        raise Undecided("A currency must be a code of three letters, such as usd.")
    code = currency.upper()
    decimals = max(_DECIMALS.get(code, 2), -int(amount.normalize().as_tuple().exponent))
    symbol = get_currency_symbol(code, locale="en")
    return f"{'-' if amount < 0 else ''}{symbol}{' ' if symbol.isalpha() else ''}{abs(amount):,.{decimals}f}"


def _moment(time: Any) -> datetime:
    """Reads Unix time or ISO 8601. A time with no zone is taken to be in the desk's own."""
    if isinstance(time, str) and re.fullmatch(r"\d{9,13}(\.\d+)?", time):  # Python could read it as a date.
        time = float(time)
    try:
        if isinstance(time, str):
            moment = datetime.fromisoformat(time)
            return moment if moment.tzinfo else moment.replace(tzinfo=timezone.get_default_timezone())
        if not isinstance(time, bool):
            return datetime.fromtimestamp(time / 1000 if time > _LATEST_UNIX_TIME else time, UTC)
    except (ValueError, TypeError, OverflowError, OSError):
        pass
    raise Undecided("A time must be a Unix time or an ISO 8601 date, such as 2026-05-31T09:00:00Z.")
