"""Recomputes a sum or a date that a model has worked out.

Among all the numbers of an article, some pair gives almost any result. So a sum starts from the few figures
that are in play: those that the reply shows, those of the customer and of look-ups, and those that it quotes.
"""

import calendar
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations, permutations, product

import numpy as np

from agents.grounding.figures.dates import as_date
from agents.grounding.figures.figure import Figure
from agents.grounding.figures.vocabulary import CURRENCY_CODES, DAY, MONTHS, PERCENT, SECONDS, unit_named

MOST_OPERANDS = 6  # The limit applies to each kind of operand.
MOST_UNSHOWN = 3
# Of three prices or periods in a list, one is often the sum of the others. A real sum says that it is one.
_SAYS_IT_ADDS = re.compile(
    r"(?i) [=+-] |\d[=+]\W?\d"
    r"|\b(?:total\w*|(?:al)?together|in all|overall|sum|c[oa]mes? to|makes?|add\w*|plus"
    r"|minus|less|more|extra|left|leav\w+|remain\w*|back|after|so|differ\w+|sav(?:e|es|ing)|deduct\w*"
    r"|subtract\w*|each (?:is|makes)|bring\w*|another|owe|includ\w+|works? out"
    r"|(?:that|which)(?: is|'s)|you(?:'ll|'d| will| would)? (?:get|pay|receive|owe)"
    r"|refund (?:is|of|will)|(?:ins)?gesamt\w*|zusammen|(?:ver)?bleib\w+|abzüglich|zurück"
    r"|soit|rest\w+|moins|menos|más|mais|meno|totaal|samen)\b"
)
_YEARLY = re.compile(r"(?i)year|annual|jahr|jähr|par an\b|año|\bano\b|anno|jaar")
_MONTHLY = re.compile(r"(?i)month|monat|mois|\bm[eê]s\b|mens[uei]|maand")


@dataclass(frozen=True)
class Arithmetic:
    wording: str  # This is the text around the figure in question.
    shown: list[Figure]  # These are the reply's supported figures, nearest first.
    personal: list[Figure]  # These come from the customer and from look-ups, newest first.
    quoted: list[Figure]  # These come from the sentences that the reply cites.
    dates: list[date]  # Today comes first, and then the days of the messages.

    def gives(self, figure: Figure) -> bool:
        if figure.days:
            return any(
                (year or day.year, month, number) == (day.year, day.month, day.day)
                for day in self._days()
                for year, month, number in figure.days
            )
        if months := _months_in([figure]):
            starts = _months_in(self.shown + self.personal) + self._dates_in(self.shown + self.personal)
            return any(day.replace(day=1) in months for day in self._shifted(starts))
        if is_rounded(figure, self.personal):
            return True
        if figure.amounts:
            return any(amount in self._amounts(dimension) for dimension, amount in figure.amounts.items())
        return figure.value is not None and figure.value in self._counts(figure)

    def _amounts(self, dimension: str) -> set[Decimal]:
        results = self._sums(dimension) if _SAYS_IT_ADDS.search(self.wording) else set()
        results |= self._multiples(dimension) | self._percentages(dimension)
        if dimension in CURRENCY_CODES:
            return {round(result * 100 + Decimal("1e-9")) / Decimal(100) for result in results}
        results |= self._conversions(dimension)
        return results | self._spans() if dimension == SECONDS else results

    def _conversions(self, dimension: str) -> set[Decimal]:
        """Reads a bare number in a unit that the reply names: "20000 is in milliseconds, so 20 seconds"."""
        units = filter(None, map(unit_named, re.findall(r"(?<=\bin )\w+", self.wording)))
        numbers = _counts(self.shown, only_plurals=False)
        return {number * unit[dimension] for unit in units if dimension in unit for number in numbers}

    def _sums(self, dimension: str) -> set[Decimal]:
        shown, personal = _amounts(self.shown, dimension), _amounts(self.personal, dimension)
        pairs = list(product(shown, personal))
        if len(shown) < 2:  # The reply gives only the result.
            own, quoted = personal[:MOST_UNSHOWN], _amounts(self.quoted, dimension)[:MOST_UNSHOWN]
            pairs += [*combinations(own, 2), *product(own, quoted)]
            pairs += combinations(quoted, 2) if dimension in CURRENCY_CODES and not shown else []
        pairs = [*combinations(shown, 2), *((one, other) for one, other in pairs if one != other)]
        several = [some for size in range(3, len(shown) + 1) for some in combinations(shown, size)]
        several += [tuple(personal)] if personal else []
        return {sum(some, Decimal()) for some in pairs + several} | {abs(one - other) for one, other in pairs}

    def _multiples(self, dimension: str) -> set[Decimal]:
        is_money = dimension in CURRENCY_CODES
        amounts = shown = _amounts(self.shown, dimension)
        counts = _counts(self.shown, only_plurals=not is_money) or _counts(self.personal)
        if is_money:  # A price is often for each month, day or minute.
            amounts = shown or _amounts(self.quoted, dimension)[:MOST_UNSHOWN]
            counts += _lengths(self.shown) or _lengths(self.personal)[:MOST_UNSHOWN]
        results = {amount * count for amount, count in product(amounts, counts)}
        results |= {amount / count for amount, count in product(shown, filter(None, counts))}
        if is_money:
            if _YEARLY.search(self.wording):
                counts.append(Decimal(12))
                results |= {amount * 12 for amount in amounts}
            if _MONTHLY.search(self.wording):
                results |= {amount / 12 for amount in amounts}
            results |= {
                price * count + fee for (price, fee), count in product(permutations(shown, 2), counts)
            }
        return results

    def _percentages(self, dimension: str) -> set[Decimal]:
        percents = _amounts(self.shown, PERCENT)
        amounts = _amounts(self.shown, dimension) or _amounts(self.personal, dimension)
        if dimension in CURRENCY_CODES:
            percents = percents or _amounts(self.quoted, PERCENT)[:MOST_UNSHOWN]
            amounts = amounts or _amounts(self.quoted, dimension)[:MOST_UNSHOWN]
        return {
            amount * share / 100
            for amount, percent in product(amounts, percents if dimension != PERCENT else [])
            for share in (percent, 100 - percent, 100 + percent)
        }

    def _spans(self) -> set[Decimal]:
        """Returns the time between two dates, since a date, or until a deadline."""
        today = self.dates[0]
        starts = self._dates_in(self.shown) or self._dates_in(self.personal)[:MOST_UNSHOWN]
        pairs = list(combinations({*starts, today}, 2))
        if _SAYS_IT_ADDS.search(self.wording):
            pairs += [(day, today) for day in self._shifted(starts) if day > today]
        return {Decimal(abs(one - other).days * DAY) for one, other in pairs}

    def _counts(self, figure: Figure) -> set[Decimal]:
        """Combines the counts shown, as in "you have 5 seats and use 3 seats, so 2 are left"."""
        results = set()
        for one, other in combinations([each for each in self.shown if each.value][:MOST_OPERANDS], 2):
            counted = [each for each in (one, other, figure) if each.is_count]
            is_close = max(abs(each.start - figure.start) for each in (one, other)) < 150
            if one.value and other.value and counted and is_close and _SAYS_IT_ADDS.search(self.wording):
                results |= {one.value + other.value, abs(one.value - other.value)}
                results |= {one.value * other.value} if len(counted) > 1 else set()
        return results

    def _days(self) -> Iterator[date]:
        """The reply's own dates come first. Others count only where it shows none."""
        if starts := self._dates_in(self.shown):
            yield from self._shifted(starts)
        else:
            yield from self._shifted(self._dates_in(self.personal))
            # An article's period runs on from today, and only the customer's "3 days ago" runs back.
            signs = (1, -1) if _periods(self.shown + self.personal) else (1,)
            yield from self._shifted(self.dates[:MOST_OPERANDS], signs)

    def _shifted(self, starts: list[date], signs: tuple[int, ...] = (1, -1)) -> Iterator[date]:
        periods = _periods(self.shown) or _periods(self.quoted) + _periods(self.personal)
        for start, period, sign in product(starts, periods, signs):
            with suppress(ValueError, OverflowError):  # It is past the calendar's end.
                yield _shift(start, period, sign)

    def _dates_in(self, figures: list[Figure]) -> list[date]:
        """A date with no year is the one nearest to today."""
        today, found = self.dates[0], []
        for day in [day for figure in figures for day in figure.days][:MOST_OPERANDS]:
            options = filter(None, (as_date(day, today.year + step) for step in (-1, 0, 1)))
            found += sorted(options, key=lambda option: abs(option - today))[:1]
        return found


def is_rounded(figure: Figure, sizes: list[Figure]) -> bool:
    """1843 MB may be given as 1.8 GB. Only a size is rounded, and to no fewer than two digits."""
    written = re.match(r"([1-9]\d*)[.,](\d\d?)(?!\d)", figure.text)
    if not written:
        return False
    steps = Decimal(written[1] + written[2])
    return any(
        abs(size.amounts[dimension] - amount) <= amount / steps / 2
        for dimension, amount in figure.amounts.items()
        for size in sizes
        if dimension.endswith("bytes") and dimension in size.amounts
    )


def _amounts(figures: list[Figure], dimension: str) -> list[Decimal]:
    return [each.amounts[dimension] for each in figures if dimension in each.amounts][:MOST_OPERANDS]


def _counts(figures: list[Figure], *, only_plurals: bool = True) -> list[Decimal]:
    counts = [each.value for each in figures if each.value and (each.is_count or not only_plurals)]
    return counts[:MOST_OPERANDS]


def _lengths(figures: list[Figure]) -> list[Decimal]:
    """Returns each period in months, or in the largest of days, hours and minutes that it fills."""
    return _amounts(figures, MONTHS) + [
        seconds / next((unit for unit in (DAY, 3600) if seconds >= unit), 60)
        for seconds in _amounts(figures, SECONDS)
    ]


def _months_in(figures: list[Figure]) -> list[date]:
    return [date(*each.month, 1) for each in figures if each.month][:MOST_OPERANDS]


def _periods(figures: list[Figure]) -> list[Figure]:
    whole = [each for each in figures if MONTHS in each.amounts or not each.amounts.get(SECONDS, 1) % DAY]
    return whole[:MOST_OPERANDS]


def _shift(start: date, period: Figure, sign: int) -> date:
    if MONTHS in period.amounts:
        year, month = divmod(start.year * 12 + start.month - 1 + sign * int(period.amounts[MONTHS]), 12)
        return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))
    days = sign * int(period.amounts[SECONDS] / DAY)
    if any(word in period.text.casefold() for word in ("business", "working", "werk", "arbeits")):
        day = np.busday_offset(start, days, roll="backward" if sign > 0 else "forward")
        return date.fromisoformat(str(day))
    return start + timedelta(days=days)
