"""Turns outcomes into figures. docs/evaluation.md defines each one."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from django.utils.text import capfirst

from agents.evaluation.run import Outcome
from agents.evaluation.scenarios.expectations import Played
from agents.evaluation.walks import Reading

MOST_LISTED = 10
LABELS = {
    "top1": "Cited the expected article first",
    "recall5": "Had it among the first five",
    "proceeded": "Proceeded",
    "proceed_precision": "  with the expected article",
    "asked": "Asked a question",
    "escalated": "Handed to staff",
}
WALK_LABELS = {"reply_accuracy": "Replies read as expected", "whole_walks": "Walks with every reply right"}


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
        **_failures([each.failure for each in outcomes]),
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


def walk_figures(walks: Sequence[Sequence[Reading]]) -> dict[str, Any]:
    replies = [each for walk in walks for each in walk]
    judged = [each for each in replies if not each.failure]
    complete = [walk for walk in walks if not any(each.failure for each in walk)]
    return {
        "count": len(walks),
        "replies": len(replies),
        "reply_accuracy": _share([each.is_right for each in judged]),
        "whole_walks": _share([all(each.is_right for each in walk) for walk in complete]),
        **_failures([each.failure for each in replies]),
        "misses": [
            {"line": each.line, "at": each.turn.at, "expected": each.turn.expected, "read": each.read}
            for each in judged
            if not each.is_right
        ],
    }


def scenario_figures(played: Sequence[Played]) -> dict[str, Any]:
    misses = [
        {
            "line": each.scenario.line,
            "name": each.scenario.name,
            "faults": [{"kind": kind, "detail": detail} for kind, detail in errors],
            "actions": [str(action) for action in each.actions],
            "outcome": each.outcome,
        }
        for each in played
        if (errors := each.errors())
    ]
    passed = [not each.errors() for each in played]
    return {"count": len(played), "passed": _share(passed), "passed_count": sum(passed), "misses": misses}


def simulation_figures(results: Sequence[Mapping[str, Any]], *, repeat: int) -> dict[str, Any]:
    """Each result is one conversation, as `Played.as_json` gives it."""
    passed = [not each["errors"] for each in results]
    failed = {each["name"] for each in results if each["errors"]}
    every_time = [name not in failed for name in {each["name"] for each in results}]
    return {
        "count": len(every_time),
        "repeat": repeat,
        "passed": _share(passed),
        "passed_count": sum(passed),
        "passed_every_time": _share(every_time),
        "passed_every_time_count": sum(every_time),
        "misses": [each for each in results if each["errors"]],
    }


def as_text(report: dict[str, Any]) -> str:
    claude = f"Claude ({report['model']}), {report['tokens']:,} tokens"
    lines = [
        f"Reasoner: {'local, not Claude' if report['reasoner'] == 'local' else claude}",
        f"Retrieval: {'hybrid' if report['retrieval'] == 'hybrid' else 'BM25 alone'}",
    ]
    if cases := report.get("cases"):
        misses = [
            f"line {miss['line']}: expected {miss['expected'] or 'no article'}, "
            f"cited {miss['cited'] or 'none'} ({miss['decision']})"
            for miss in cases["misses"]
        ]
        heading = f"Cases: {cases['count']:,} ({cases['answerable']:,} judged against an expected article)"
        lines += _section(heading, cases, LABELS, misses)
    if calibration := report.get("calibration"):
        lines += _calibration(calibration)
    if walks := report.get("walks"):
        misses = [
            f"line {miss['line']}, at {miss['at']}: expected {miss['expected']}, read {miss['read']}"
            for miss in walks["misses"]
        ]
        heading = f"Walks: {walks['count']:,} ({walks['replies']:,} replies)"
        lines += _section(heading, walks, WALK_LABELS, misses)
    if scenarios := report.get("scenarios"):
        lines += ["", f"Scenarios: {scenarios['passed_count']:,} of {scenarios['count']:,} passed"]
        for miss in scenarios["misses"]:
            lines += ["", f"Failed, line {miss['line']}: {miss['name']}"]
            lines += [f"  {error['kind']}: {error['detail']}" for error in miss["faults"]]
            lines += [f"  The agent's actions: {', '.join(miss['actions']) or 'none'}"]
    if simulations := report.get("simulations"):
        lines += _simulations(simulations)
    return "\n".join(lines)


def _simulations(found: dict[str, Any]) -> list[str]:
    count, repeat = found["count"], found["repeat"]
    lines = ["", f"Simulations: {found['passed_count']:,} of {count * repeat:,} conversations passed"]
    if repeat > 1:
        lines += [f"Passed all {repeat} times: {found['passed_every_time_count']:,} of {count:,}"]
    for miss in found["misses"]:
        attempt = f" (try {miss['attempt']})" if repeat > 1 else ""
        lines += ["", f"Failed, line {miss['line']}: {miss['name']}{attempt}"]
        lines += [f"  {capfirst(error)}." for error in miss["errors"]]
        for line in miss["transcript"]:
            lines += [f"    {capfirst(line['who'])}: {' '.join(line['text'].split())}"]
    return lines


def _section(heading: str, found: dict[str, Any], labels: dict[str, str], misses: list[str]) -> list[str]:
    lines = ["", heading, *_table({label: percent(found[name]) for name, label in labels.items()})]
    if found["failed"]:
        lines += ["", f"Failed, and left out of the shares above: {found['failed']:,}"]
        lines += [f"  {times} × {cause}" for cause, times in found["failures"].items()][:MOST_LISTED]
    if misses:
        lines += ["", f"Misses: {len(misses):,}" + (" (--json lists all)" if misses[MOST_LISTED:] else "")]
        lines += [f"  {miss}" for miss in misses[:MOST_LISTED]]
    return lines


def _calibration(found: dict[str, Any]) -> list[str]:
    if found["high"] is not None:
        advice = f"set high to {found['high']:.2f}"
    elif found["more_needed"]:
        advice = f"too little data; add about {found['more_needed']:,} cases"
    else:
        advice = "no safe threshold"
    rows = {
        "Recommended a threshold": found["recommended"],
        "  which held on the other half": found["held"],
        "  with a median coverage of": percent(found["median_coverage"]),
        "Too little data": found["too_little_data"],
        "No safe threshold": found["no_safe_threshold"],
    }
    heading = f"For {found['wanted']:.0%} precision, from all the cases: {advice}"
    return ["", heading, f"From half of them, in {found['splits']} splits:", *_table(rows)]


def _table(rows: dict[str, Any]) -> list[str]:
    return [f"{label:<34}{value:>7}" for label, value in rows.items()]


def _failures(causes: list[str]) -> dict[str, Any]:
    counted = Counter(filter(None, causes))
    return {"failed": counted.total(), "failures": dict(counted.most_common())}


def _share(results: list[bool]) -> float | None:
    return round(sum(results) / len(results), 4) if results else None


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}"
