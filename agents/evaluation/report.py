"""Turns outcomes into figures. docs/evaluation.md defines each one."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from agents.evaluation.run import Outcome

MOST_LISTED = 10
LABELS = {
    "top1": "Cited the expected article first",
    "recall5": "Had it among the first five",
    "proceeded": "Proceeded",
    "proceed_precision": "  with the expected article",
    "asked": "Asked a question",
    "escalated": "Handed to staff",
}


def figures(outcomes: Sequence[Outcome]) -> dict[str, Any]:
    """Failed cases are counted apart, and are in no share. A share of no cases is None."""
    judged = [each for each in outcomes if not each.failure]
    answerable = [each for each in judged if each.case.expected]
    return {
        "count": len(outcomes),
        "answerable": len(answerable),
        "top1": _share([each.is_right for each in answerable]),
        "recall5": _share([each.case.expected in each.retrieved[:5] for each in answerable]),
        "proceeded": _share([each.decision == "proceed" for each in judged]),
        "proceed_precision": _share([each.is_right for each in judged if each.decision == "proceed"]),
        "asked": _share([each.decision == "ask" for each in judged]),
        "escalated": _share([each.decision == "escalate" for each in judged]),
        "failed": len(outcomes) - len(judged),
        "failures": dict(Counter(each.failure for each in outcomes if each.failure).most_common()),
        "misses": [
            {
                "line": each.case.line,
                "expected": each.case.expected,
                "cited": each.cited,
                "decision": each.decision,
            }
            for each in judged
            if not each.is_right and (each.case.expected or each.decision == "proceed")
        ],
    }


def as_text(report: dict[str, Any]) -> str:
    cases = report["cases"]
    claude = f"Claude ({report['model']}), {report['tokens']:,} tokens"
    lines = [
        f"Reasoner: {'local, not Claude' if report['reasoner'] == 'local' else claude}",
        f"Retrieval: {'hybrid' if report['retrieval'] == 'hybrid' else 'BM25 alone'}",
        f"Cases: {cases['count']:,} ({cases['answerable']:,} judged against an expected article)",
        "",
        *(f"{label:<34}{_percent(cases[name]):>7}" for name, label in LABELS.items()),
    ]
    if cases["failed"]:
        lines += ["", f"Failed, and left out of the shares above: {cases['failed']:,}"]
        lines += [f"  {times} × {cause}" for cause, times in cases["failures"].items()][:MOST_LISTED]
    if misses := cases["misses"]:
        lines += ["", f"Misses: {len(misses):,}" + (" (--json lists all)" if misses[MOST_LISTED:] else "")]
        lines += [
            f"  line {miss['line']}: expected {miss['expected'] or 'no article'}, "
            f"cited {miss['cited'] or 'none'} ({miss['decision']})"
            for miss in misses[:MOST_LISTED]
        ]
    return "\n".join(lines)


def _share(results: list[bool]) -> float | None:
    return round(sum(results) / len(results), 4) if results else None


def _percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
