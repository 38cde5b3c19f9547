"""All that a policy's page says of its thresholds."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from agents.evaluation.calibration import chart, evidence
from agents.evaluation.calibration.curve import Point, curve, point_at, recommend
from agents.models import Diagnosis
from policies.models import Band, Thresholds

MOST_MOVED = 8
BANDS = {Band.HIGH: "Proceeds", Band.MIDDLE: "Asks", Band.LOW: "Goes to staff"}


@dataclass(frozen=True)
class Banding:
    name: str
    thresholds: Thresholds
    counts: list[tuple[int, float]]  # tickets in each of BANDS, with their share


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
        "chart": chart.draw(points, wanted=wanted, high=shown.high, recommended=advice.point),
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
