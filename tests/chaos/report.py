"""What a run prints."""

from collections import Counter

MOST_FINDINGS = 10
HEADINGS = ["Fault", "Lasts", "In flight", "Writes retried", "Resolved", "To staff", "Resumed in"]


def table(run):
    rows = [HEADINGS, *map(_row, run.waves)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    lines = [f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows]
    records = [record for wave in run.waves for record in wave.records]
    unknown = [record for record in records if record.had_an_unknown_change]
    totals = (
        f"{len(records):,} conversations, {sum(len(record.messages) for record in records):,} messages, "
        f"{sum(len(record.changes) for record in records):,} changes received by the tool service. "
        f"A change's outcome was unknown in {len(unknown)}, "
        f"of which {sum(bool(record.handoff_reason) for record in unknown)} went to staff."
    )
    return "\n".join([*lines, "", "In flight: model calls / changing tool calls / API writes.", totals])


def _row(wave):
    reasons = Counter(filter(None, (record.handoff_reason for record in wave.records)))
    return [
        wave.fault.name,
        f"{wave.fault.seconds:g} s",
        f"{wave.model_calls} / {wave.changes} / {wave.writes}",
        str(sum(record.retries for record in wave.records)),
        str(sum(record.session.get("status") == "resolved" for record in wave.records)),
        ", ".join(f"{count} {reason}" for reason, count in reasons.items()) or "0",
        f"{wave.resumed_in:.1f} s",
    ]


def verdicts(findings):
    lines = []
    for promise, broken in findings.items():
        lines.append(f"BROKEN  {promise} ({len(broken)})" if broken else f"ok      {promise}")
        lines += [f"        {finding}" for finding in broken[:MOST_FINDINGS]]
    return "\n".join(lines)
