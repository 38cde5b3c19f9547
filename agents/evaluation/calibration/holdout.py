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


def as_lines(found: dict[str, Any]) -> list[str]:
    if found["high"] is not None:
        advice = f"set high to {found['high']:.2f}"
    elif found["more_needed"]:
        advice = f"too little data; add about {found['more_needed']:,} cases"
    else:
        advice = "no safe threshold"
    coverage = found["median_coverage"]
    rows = {
        "Recommended a threshold": found["recommended"],
        "  which held on the other half": found["held"],
        "  with a median coverage of": "n/a" if coverage is None else f"{coverage:.1%}",
        "Too little data": found["too_little_data"],
        "No safe threshold": found["no_safe_threshold"],
    }
    return [
        "",
        f"For {found['wanted']:.0%} precision, from all the cases: {advice}",
        f"From half of them, in {found['splits']} splits:",
        *(f"{label:<34}{value:>7}" for label, value in rows.items()),
    ]
