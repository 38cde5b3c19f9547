"""Computes precision and coverage at each threshold, and recommends one. It reads no database."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

# The lower end of a 95% interval. The looser one-sided 1.645 is too easily met when 101 thresholds are tried.
Z = 1.96
THRESHOLDS = [hundredths / 100 for hundredths in range(101)]
USUAL_PRECISION = 0.9
# A threshold that only so many times the evidence could prove is not worth waiting for.
MOST_GROWTH = 10
# Among fewer examples than this, one or two mistakes can hide a safe threshold.
ENOUGH_TO_GIVE_UP = 100


@dataclass(frozen=True)
class Guess:
    """A diagnosis that would have proceeded under a threshold at or below its confidence."""

    confidence: float
    is_right: bool


# One ticket's or one case's guesses, in the order they were made. With none, it never proceeds.
Example = Sequence[Guess]


@dataclass(frozen=True)
class Point:
    threshold: float
    total: int
    proceeded: int
    right: int

    @property
    def coverage(self) -> float:
        return self.proceeded / self.total if self.total else 0.0

    @property
    def precision(self) -> float:
        return self.right / self.proceeded if self.proceeded else 0.0

    @property
    def lower_bound(self) -> float:
        """The lower end of Wilson's interval for the precision."""
        if not self.right:
            return 0.0
        spread = Z * math.sqrt(self.right * (1 - self.precision) + Z**2 / 4)
        return (self.right + Z**2 / 2 - spread) / (self.proceeded + Z**2)


@dataclass(frozen=True)
class Advice:
    """A point to use, or else how many more examples might prove one. With neither, no threshold is safe."""

    point: Point | None = None
    more_needed: int = 0


def point_at(threshold: float, examples: Sequence[Example]) -> Point:
    return curve(examples, [threshold])[0]


def curve(examples: Sequence[Example], thresholds: Sequence[float] = THRESHOLDS) -> list[Point]:
    """Steps by threshold, not by example, so that equal confidences are always let in together."""
    alike = Counter(map(tuple, examples))  # Confidences are rounded, so thousands come down to a few hundred.
    points = []
    for threshold in thresholds:
        acted_on: Counter[bool | None] = Counter()
        for guesses, count in alike.items():
            # An example counts once, by its first guess to reach the threshold: the one the AI would act on.
            acted_on[next((each.is_right for each in guesses if each.confidence >= threshold), None)] += count
        points.append(Point(threshold, len(examples), acted_on[True] + acted_on[False], right=acted_on[True]))
    return points


def recommend(points: Sequence[Point], *, wanted: float, low: float) -> Advice:
    """Picks the threshold with the most coverage, from `low` up, whose lower bound reaches `wanted`."""
    allowed = [point for point in points if point.threshold >= low]
    if safe := [point for point in allowed if point.lower_bound >= wanted]:
        # The highest wins a tie in coverage, since nothing is known of the confidences between them.
        return Advice(max(safe, key=lambda point: (point.proceeded, point.threshold)))

    total, fewest = points[0].total, math.ceil(_to_prove(1.0, wanted))
    totals = [
        math.ceil(_to_prove(point.precision, wanted) / point.coverage)
        for point in allowed
        if point.precision > wanted
    ]
    if totals and min(totals) <= MOST_GROWTH * max(total, fewest):
        return Advice(more_needed=max(1, min(totals) - total))
    return Advice(more_needed=max(0, fewest - total, ENOUGH_TO_GIVE_UP - total))


def _to_prove(precision: float, wanted: float) -> float:
    """Returns how many examples must proceed, at this precision, for the lower bound to reach `wanted`."""
    return Z**2 * wanted * (1 - wanted) / (precision - wanted) ** 2
