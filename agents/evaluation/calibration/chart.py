"""Where things go on the chart. Lines are drawn in a 100 by 100 box that is stretched to fit the page."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from agents.evaluation.calibration.curve import Point

TICKS = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
LABELS = {
    "precision": "Precision",
    "bound": "Its lower bound",
    "coverage": "Coverage",
    "wanted": "Wanted precision",
    "high": "Your high",
    "recommended": "Recommended",
}


@dataclass(frozen=True)
class Chart:
    lines: dict[str, str]  # by CSS class, each with an SVG polyline's points
    key: list[tuple[str, str]]
    across: list[tuple[str, str]]  # each tick's label, and its place
    down: list[tuple[str, str]]


def draw(points: Sequence[Point], *, wanted: float, high: float, recommended: Point | None) -> Chart:
    reached = [point for point in points if point.proceeded]
    lines = {
        "wanted": _line([(0, wanted), (1, wanted)]),
        "recommended": _line((recommended.threshold, end) for end in (0, 1)) if recommended else "",
        "high": _line([(high, 0), (high, 1)]),
        "coverage": _line((point.threshold, point.coverage) for point in points),
        "bound": _line((point.threshold, point.lower_bound) for point in reached),
        "precision": _line((point.threshold, point.precision) for point in reached),
    }
    return Chart(
        lines={name: line for name, line in lines.items() if line},
        key=[(name, label) for name, label in LABELS.items() if lines[name]],
        across=[(f"{tick:.1f}", f"{tick:.0%}") for tick in TICKS],
        down=[(f"{tick:.0%}", f"{1 - tick:.0%}") for tick in TICKS],
    )


def _line(corners: Iterable[tuple[float, float]]) -> str:
    return " ".join(f"{100 * x:.1f},{100 - 100 * y:.1f}" for x, y in corners)
