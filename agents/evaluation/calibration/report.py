"""Works out all that a policy's page says and draws about its thresholds."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from agents.evaluation.calibration import evidence
from agents.evaluation.calibration.curve import Point, curve, point_at, recommend
from agents.models import Diagnosis
from policies.models import Band, Thresholds

MOST_MOVED = 8
BANDS = {Band.HIGH: "Proceeds", Band.MIDDLE: "Asks", Band.LOW: "Goes to staff"}
TICKS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
LINE_LABELS = {
    "precision": "Precision",
    "bound": "Its lower bound",
    "coverage": "Coverage",
    "wanted": "Wanted precision",
    "high": "Your high",
    "recommended": "Recommended",
}


@dataclass(frozen=True)
class Banding:
    name: str
    thresholds: Thresholds
    counts: list[tuple[int, float]]  # Each of BANDS has its count of tickets, and their share.


@dataclass(frozen=True)
class Move:
    diagnosis: Diagnosis
    before: str
    after: str


def report(
    scope: evidence.Scope, *, saved: Thresholds, typed: Thresholds | None, wanted: float
) -> dict[str, Any]:
    """`typed` is None while the form's thresholds are not valid."""
    model = evidence.model_in_use()
    found = evidence.gather(scope, model)
    examples = found.tickets + found.cases
    points, shown = curve(examples), typed or saved
    advice = recommend(points, wanted=wanted, low=shown.low)
    at_high = point_at(shown.high, examples)

    compared = {"Saved": saved}
    if shown != saved:
        compared["Typed, not saved"] = shown
    if advice.point:
        compared["Recommended"] = Thresholds(high=advice.point.threshold, low=shown.low)
    recent = evidence.first_diagnoses(scope, model)
    moves = [Move(each, *(BANDS[by.band(each.confidence)] for by in (saved, shown))) for each in recent]
    moved = [move for move in moves if move.before != move.after]
    return {
        "model": model,
        "product_id": scope.product_id,
        "evidence": found,
        "wanted_percent": 100 * wanted,
        "advice": advice,
        "low": shown.low,
        "is_typed_valid": typed is not None,
        "is_changed": shown != saved,
        "is_in_use": advice.point and advice.point.threshold == saved.high == shown.high,
        "at_high": at_high,
        "chart": _chart(points, wanted=wanted, high=shown.high, recommended=advice.point),
        "table": _table(points, at_high, advice.point),
        "bands": BANDS.values(),
        "recent_count": len(recent),
        "bandings": [_banding(name, thresholds, recent) for name, thresholds in compared.items() if recent],
        "moved_count": len(moved),
        "moved": moved[:MOST_MOVED],
    }


def _table(points: list[Point], *singled_out: Point | None) -> list[Point]:
    return sorted({*points[::5], *filter(None, singled_out)}, key=lambda point: point.threshold)


def _banding(name: str, thresholds: Thresholds, recent: list[Diagnosis]) -> Banding:
    counts = Counter(thresholds.band(each.confidence) for each in recent)
    return Banding(name, thresholds, [(counts[band], counts[band] / len(recent)) for band in BANDS])


def _chart(points: list[Point], *, wanted: float, high: float, recommended: Point | None) -> dict[str, Any]:
    """Each line is named by its CSS class, and each tick has a label and a place."""
    reached = [point for point in points if point.proceeded]
    lines = {
        "wanted": _line([(0, wanted), (1, wanted)]),
        "recommended": _line((recommended.threshold, end) for end in (0, 1)) if recommended else "",
        "high": _line([(high, 0), (high, 1)]),
        "coverage": _line((point.threshold, point.coverage) for point in points),
        "bound": _line((point.threshold, point.lower_bound) for point in reached),
        "precision": _line((point.threshold, point.precision) for point in reached),
    }
    return {
        "lines": {name: line for name, line in lines.items() if line},
        "key": [(name, label) for name, label in LINE_LABELS.items() if lines[name]],
        "across": [(f"{tick:.1f}", f"{tick:.0%}") for tick in TICKS],
        "down": [(f"{tick:.0%}", f"{1 - tick:.0%}") for tick in TICKS],
    }


def _line(corners: Iterable[tuple[float, float]]) -> str:
    """Gives an SVG polyline's points, in a 100 by 100 box that is stretched to fit the page."""
    return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in corners)
