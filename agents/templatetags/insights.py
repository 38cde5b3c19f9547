"""The charts and number formats of Admin's insights and calibration pages."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from typing import Any

from django import template

from agents.insights.costs import Usage
from agents.insights.figures import Part
from agents.insights.outcomes import Tally

register = template.Library()


@register.filter
def number(count: int) -> str:
    return f"{count:,}"


@register.filter
def share(value: float) -> str:
    return f"{value:.1%}"


@register.filter
def duration(wait: timedelta) -> str:
    seconds = round(wait.total_seconds())
    if seconds < 60:
        return f"{seconds} s" if seconds else "under 1 s"
    if seconds < 3600:
        return _in_units(seconds, 60, "min", "s")
    if seconds < 48 * 3600:
        return _in_units(round(seconds / 60), 60, "h", "min")
    return _in_units(round(seconds / 3600), 24, "d", "h")


def _in_units(amount: int, size: int, large: str, small: str) -> str:
    whole, rest = divmod(amount, size)
    return f"{whole} {large} {rest} {small}" if rest else f"{whole} {large}"


@register.filter
def cost(usage: Usage, shared_by: int = 1) -> str:
    """Tokens with no price are never shown as free."""
    if usage.unpriced_tokens and usage.unpriced_tokens == usage.all_tokens:
        return "No price"
    dollars = usage.dollars / shared_by
    amount = f"${dollars:.4f}" if 0 < dollars < 1 else f"${dollars:,.2f}"
    return f"At least {amount}" if usage.unpriced_tokens else amount


@register.filter
def among(parts: Sequence[Part], shown: Sequence[Part]) -> list[Part]:
    keys = {part.key for part in shown}
    return [part for part in parts if part.key in keys]


@register.inclusion_tag("admin/insights/bar.html")
def bar(parts: Part | Sequence[Part], full: int = 0) -> dict[str, Any]:
    """Draws the parts end to end. A count of `full`, or else their whole, fills the width."""
    parts = [parts] if isinstance(parts, Part) else parts
    return {"pieces": list(_stack(parts, full or parts[0].whole))}


@register.inclusion_tag("admin/insights/columns.html")
def columns(over_time: dict[date, Tally], unit: str) -> dict[str, Any]:
    top = _round_up(max(tally.total for tally in over_time.values()))
    days = list(over_time)
    return {
        "columns": [(day, list(_stack(tally.parts, top))) for day, tally in over_time.items()],
        "scale": [top, top // 2, 0],
        "days": sorted({days[0], days[-1]}),
        "unit": unit,
    }


def _stack(parts: Sequence[Part], full: int) -> Iterator[tuple[Part, str, str]]:
    """Yields each part that has anything to draw, with its start and length in hundredths."""
    before = 0
    for part in parts:
        if part.count:
            yield part, f"{100 * before / full:.2f}", f"{100 * part.count / full:.2f}"
            before += part.count


def _round_up(highest: int) -> int:
    """Rounds up to a number whose half is whole too, for the middle of the scale."""
    step = 2 * 10 ** max(len(str(highest)) - 2, 0)
    return step * math.ceil(highest / step) or step
