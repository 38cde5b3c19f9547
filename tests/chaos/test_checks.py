"""The checker passes a sound run, and fails on each violation that is planted in it."""

from dataclasses import replace

import pytest

from tests.chaos import checks, report, stack
from tests.chaos.faults import FAULTS
from tests.chaos.people import Record
from tests.chaos.run import Run, Wave


def thread(*said):
    return [{"id": id, "author_role": role, "body": body} for id, (role, body) in enumerate(said)]


SAID = [
    *[("customer", "Help."), ("ai", "With what?"), ("customer", "Syncing.")],
    *[("ai", "May I?"), ("ai", "This is fixed.")],
]
TICKET = {"id": 7, "status": "resolved", "handler": "ai"}
CONSENTED = Record(
    number=1,
    ticket_ids={7},
    written=["Help.", "Syncing."],
    seen={1: "With what?"},
    allowed_at=10,
    waits=[(0, 129), (200, 229)],
    tickets=[TICKET],
    messages=thread(*SAID),
    session={"status": "resolved", "escalation": None},
    changes=[11],
    is_healthy=True,
)


def handed_off(reason):
    session = {"status": "escalated", "escalation": {"reason": reason}}
    return {"session": session, "tickets": [TICKET | {"status": "open", "handler": "human"}]}


def run_with(*, wave=(), run=(), **record):
    sound = Wave(FAULTS["worker"], [replace(CONSENTED, **record)], 1, 1, 1, recovered_at=100)
    return Run([replace(sound, **dict(wave))], **dict(run))


def broken(run):
    findings = checks.violations(run) | checks.delays(run)
    return [line for line in report.verdicts(findings).splitlines() if line.startswith("BROKEN")]


def test_a_change_of_unknown_outcome_may_go_to_staff_only_if_it_did_not_work():
    ending = handed_off("tool_failed")
    ending["session"]["tool_calls"] = [{"status": "unknown"}]
    assert broken(run_with(**ending, is_healthy=False)) == []
    assert broken(run_with(**ending)) == ["BROKEN  Every ending and change has its cause (1)"]
    assert "unknown in 1, of which 1 went to staff" in report.table(run_with(**ending))


def test_a_sound_run_passes_and_so_does_a_hand_off_that_the_fault_explains():
    assert broken(run_with()) == broken(run_with(**handed_off("tool_failed"))) == []
    assert "| 1 tool_failed | 29.0 s" in report.table(run_with(**handed_off("tool_failed")))


@pytest.mark.parametrize(
    ("planted", "promise"),
    [
        ({"ticket_ids": {7, 8}}, "lost"),
        ({"written": ["Help.", "Syncing.", "Still."]}, "lost"),
        ({"seen": {9: "Try this."}}, "lost"),
        ({"seen": {1: "In other words."}}, "lost"),
        ({"tickets": [TICKET, TICKET | {"id": 8}]}, "doubled"),
        ({"messages": thread(*SAID, ("customer", "Syncing."))}, "doubled"),
        ({"messages": thread(*SAID[:4], ("ai", "May I?"))}, "doubled"),
        ({"messages": thread(*SAID, ("ai", "It is mended."))}, "doubled"),
        ({"changes": [11, 12]}, "doubled"),
        ({"gave_up": "No answer."}, "stuck"),
        ({"session": {"status": "analyzing"}}, "stuck"),
        ({"session": {}}, "stuck"),
        ({"tickets": [TICKET | {"status": "open"}]}, "stuck"),
        ({"allowed_at": None}, "cause"),
        ({"changes": [9]}, "cause"),
        ({"is_healthy": False}, "cause"),
        (handed_off("provider_failed"), "cause"),
        ({"run": {"audit": ["BROKEN  No change was sent twice"]}}, "audit"),
        ({"run": {"died": ["beat"]}}, "ended by itself"),
        ({"wave": {"model_calls": 0}}, "in flight"),
        ({"wave": {"changes": 0}}, "in flight"),
        ({"waits": [(0, 131)]}, "resumed"),
        ({"waits": [(200, 231)]}, "resumed"),
    ],
)
def test_a_planted_violation_breaks_its_promise_and_no_other(planted, promise):
    [line] = broken(run_with(**planted))
    assert promise in line


def test_a_missing_program_is_named(monkeypatch):
    monkeypatch.setattr(stack, "find", lambda program: program != "redis-server")
    assert "cannot find redis-server. Install" in stack.missing_programs()
