"""Tests the recommendation itself: made from half of the cases, does it hold on the other half?"""

import random
from collections.abc import Sequence
from statistics import median
from typing import Any

from agents.evaluation.calibration.curve import USUAL_PRECISION, Example, curve, point_at, recommend

SPLITS = 50


def figures(examples: Sequence[Example], *, low: float, wanted: float = USUAL_PRECISION) -> dict[str, Any]:
    unseen, too_little = [], 0
    for seed in range(SPLITS):
        shuffled, half = random.Random(seed).sample(examples, len(examples)), len(examples) // 2
        advice = recommend(curve(shuffled[:half]), wanted=wanted, low=low)
        if advice.point:
            unseen.append(point_at(advice.point.threshold, shuffled[half:]))
        too_little += bool(advice.more_needed)
    overall = recommend(curve(examples), wanted=wanted, low=low)
    return {
        "wanted": wanted,
        "high": overall.point.threshold if overall.point else None,
        "more_needed": overall.more_needed,
        "splits": SPLITS,
        "recommended": len(unseen),
        "held": sum(point.precision >= wanted for point in unseen),
        "too_little_data": too_little,
        "no_safe_threshold": SPLITS - len(unseen) - too_little,
        "median_coverage": round(median(point.coverage for point in unseen), 4) if unseen else None,
    }
