"""Judges a run by what the customers and the tool service recorded, and by `audit`."""

from collections import Counter

from tests.chaos.stories import RISKS, story_of

RESUME_SECONDS = 30


def lost(record, fault):
    for ticket_id in record.ticket_ids - {ticket["id"] for ticket in record.tickets}:
        yield f"ticket {ticket_id} was accepted, and is gone"
    for text in Counter(record.written) - _texts(record, "customer"):
        yield f"{text!r} was accepted, and is gone"
    kept = {message["id"]: message["body"] for message in record.messages}
    for message_id, _ in record.seen.items() - kept.items():
        yield f"message {message_id} was shown, and is gone"


def doubled(record, fault):
    if len(record.tickets) > 1:
        yield f"one request opened {len(record.tickets)} tickets"
    for text, count in (_texts(record, "customer") + _texts(record, "ai") + _texts(record, "system")).items():
        if count > 1:
            yield f"{text!r} stands {count} times"
    answers, moves = _texts(record, "ai").total(), 1 + len(story_of(record.number).moves)
    if answers > moves:
        yield f"the AI gave {answers} answers to {moves} moves"
    if len(record.changes) > 1:
        yield f"the tool service received its change {len(record.changes)} times"


def stuck(record, fault):
    if record.gave_up:
        yield f"the customer gave up: {record.gave_up}"
    if record.session.get("status") not in ("resolved", "escalated"):
        yield f"its session is {record.session.get('status', 'missing')}"
    elif not any(ticket["status"] == "resolved" or ticket["handler"] == "human" for ticket in record.tickets):
        yield "its session has ended, and nobody has the ticket"


def wrong(record, fault):
    needs_a_decision = RISKS[story_of(record.number).tool] != "low"
    if needs_a_decision and any(record.allowed_at is None or at < record.allowed_at for at in record.changes):
        yield "its change was sent before anyone allowed it"
    if record.session.get("status") == "resolved" and not record.is_healthy:
        yield "it is resolved, and the account is still broken"
    if record.handoff_reason and record.had_an_unknown_change and record.is_healthy:
        yield "it went to staff with a change of unknown outcome, although its check passes"
    if record.handoff_reason not in (None, *fault.excuses):
        yield f"it was handed off as {record.handoff_reason}, which this fault does not explain"


def _texts(record, role):
    return Counter(message["body"] for message in record.messages if message["author_role"] == role)


def _in_each_conversation(check, run):
    return [
        f"{wave.fault.name}, conversation {record.number}: {finding}"
        for wave in run.waves
        for record in wave.records
        for finding in check(record, wave.fault)
    ]


def violations(run):
    """Under each promise, what breaks it."""
    return {
        "Nothing accepted is lost": _in_each_conversation(lost, run),
        "Nothing is doubled": _in_each_conversation(doubled, run),
        "No session is stuck": _in_each_conversation(stuck, run),
        "Every ending and change has its cause": _in_each_conversation(wrong, run),
        "The audit is clean": run.audit,
        "No process ended by itself": run.died,
        "Every fault hit work in flight": [
            wave.fault.name for wave in run.waves if not (wave.model_calls and wave.changes)
        ],
    }


def delays(run):
    slow = [wave for wave in run.waves if wave.resumed_in > RESUME_SECONDS]
    return {
        f"Work resumed within {RESUME_SECONDS} s": [
            f"{wave.fault.name}: {wave.resumed_in:.1f} s" for wave in slow
        ]
    }
