"""Reads a date or a time of day at a place in a text."""

import re
from datetime import date

from agents.grounding.figures.figure import Day, Figure, Meaning
from agents.grounding.figures.vocabulary import months

_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|o\b)?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})\b"
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DATES = [
    re.compile(rf"{pattern}(?![.,:]?\d)", re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)",
        rf"(?P<either>\d\d?)([-/.])(?P<other>\d\d?)\2{_YEAR}",
        r"(?P<either>\d\d?)/(?P<other>\d\d?)/(?P<year>\d\d)",
        rf"(?:{_YEAR} ?[年년] ?)?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号]",
        rf"{_YEAR}[ -](?=\D){_MONTH}[ -]{_DAY}",
        rf"{_DAY}\.?(?: of | de |[ -])?{_MONTH}(?:\.?(?:,? | de |-){_YEAR})?",
        rf"{_MONTH}\.? (?:the )?{_DAY}(?![a-z%])(?:,? {_YEAR})?",
        rf"{_MONTH}\.?(?:,? | de | of ){_YEAR}",
        rf"(?P<month>\d\d?)/{_YEAR}",
    )
]
_HALF_DAY = r"(?P<half>[ap])\.?m\b"
_TIMES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?(?::(?P<second>\d\d))? ?{_HALF_DAY}",
        r"(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:\.\d+)?)?(?!\d)(?: Uhr\b|Z\b)?",
        r"(?P<hour>\d\d?)(?:\.(?P<minute>\d\d))? ?(?:Uhr\b|o'clock|時(?!間)|点)",
        # The start of "9-11 am" or "9 bis 17 Uhr".
        rf"(?P<hour>\d\d?)(?= ?(?:-|to|bis|and|und) ?(?P<until>\d\d?)(?::\d\d)? ?(?:{_HALF_DAY}|Uhr\b))",
    )
]


def date_at(text: str, start: int) -> Figure | None:
    for found in filter(None, (pattern.match(text, start) for pattern in _DATES)):
        parts = found.groupdict()
        year = int(f"20{parts['year']}"[-4:]) if parts["year"] else None
        if "either" in parts:
            either, other = int(parts["either"]), int(parts["other"])
            pairs = [(other, either)] if "." in found[0] else [(other, either), (either, other)]
        else:
            pairs = [(_month(parts["month"]), int(parts.get("day", 1)))]
        days: list[Day] = [(year, month, day) for month, day in pairs if as_date((year, month, day), 2000)]
        if not days:
            continue
        gives: set[Meaning] = {("number", str(year)), *(("month", day[:2]) for day in days)}
        if year and "day" not in parts and "either" not in parts:
            whole_month = (year, days[0][1])
            return Figure(found[0], start, found.end(), {("month", whole_month)}, gives, month=whole_month)
        for _, month, day in days:
            gives |= {("date", (None, month, day)), ("day of the month", day)}
        return Figure(found[0], start, found.end(), {("date", day) for day in days}, gives, days=days)
    return None


def time_at(text: str, start: int) -> Figure | None:
    for found in filter(None, (pattern.match(text, start) for pattern in _TIMES)):
        parts = found.groupdict()
        hour, minute = int(parts["hour"]), int(parts.get("minute") or 0)
        if hour > 24 or minute > 59:
            continue
        if parts.get("half") and hour <= 12:
            starts_earlier = hour % 12 > int(parts.get("until") or 11) % 12  # An example is "9 to 5 pm".
            hour = hour % 12 + 12 * ((parts["half"].lower() == "p") != starts_earlier)
        needs: set[Meaning] = {("time", (hour % 24, minute, int(parts.get("second") or 0)))}
        return Figure(found[0], start, found.end(), needs, {("time", (hour % 24, minute, 0))})
    return None


def as_date(day: Day, default_year: int) -> date | None:
    try:
        return date(day[0] or default_year, day[1], day[2])
    except ValueError:
        return None


def _month(name: str) -> int:
    if name.isdigit():
        return int(name)
    return 0 if name in ("may", "march") else months().get(name.casefold(), 0)
