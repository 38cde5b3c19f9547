"""What a benchmark reports, and the table that the run prints."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    work: str
    peer: str  # what it is compared with, as measured in this run
    ours: str
    ratio: str
    target: str
    holds: bool


def table(results):
    rows = [("Work", "Compared with", "Proofdesk", "Ratio", "Target", "Verdict"), ("---",) * 6]
    rows += [
        (r.work, r.peer, r.ours, r.ratio, r.target, "holds" if r.holds else "falls short") for r in results
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
