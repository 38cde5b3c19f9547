"""The audit holds calls to their tools' rules, and steps to what their versions say."""

from datetime import timedelta

import pytest
from django.db.models import F

from agents.diagnosis import approvals, waits
from agents.models import StepRecord, ToolCall, Walk
from policies.models import Tool
from runbooks.models import Version
from tests.agents.audit.test_audit import assert_each_is_caught, change, copy
from tests.agents.driving import outcomes, proposal, reply, work
from tests.agents.fixing import press
from tests.agents.phone_lines import ADD_DATA, HOW_MUCH, PICK_A_LINE, PhoneLines

HOUR = timedelta(hours=1)
USABLE = [
    {"id": "active", "if": "steps.line.active", "then": "end", "else": "person"},
    {"id": "person", "hand_off": "It is suspended."},
]
NOTED = ADD_DATA["arguments"] | {"note": r"\{today} for {steps.line.number}."}
STEPS = [
    *PICK_A_LINE,
    {"id": "usable", "call": "usable"},
    {"id": "settle", "wait": "1h"},
    HOW_MUCH,
    ADD_DATA | {"arguments": NOTED},
]

TOP_UP, LINES = ToolCall.objects.filter(tool_key="top_up"), ToolCall.objects.filter(tool_key="lines")
ITEMS = ToolCall.objects.filter(tool_key="line")


@pytest.fixture
def history(claude, ticket, service, product, approver):
    """A runbook with every kind of step ends in a change that is raised, approved and proven."""
    phones = PhoneLines(service, product)
    phones.check()
    phones.edit(
        "top_up",
        arguments={"properties": {"line": {}, "gb": {}, "note": {}}},
        choose_from={"line": {"list": "results.lines", "value": "id"}},
        raise_risk=[{"when": "chosen.line.gb == `0` && arguments.gb > `1`", "to": "high"}],
        limit={"per_customer_per_day": 1, "per_day": 2},
    )
    phones.add_runbook(PICK_A_LINE)
    phones.add_runbook(USABLE, key="usable")
    phones.add_runbook(STEPS)
    claude.script(proposal(), proposal(reading="answer", step_answer="2"))
    work()
    press(ticket, "line", "555-0102")
    step("settle").update(created_at=F("created_at") - HOUR, due_at=F("due_at") - HOUR)
    waits.sweep()
    work()
    reply(ticket, "2 GB")
    approvals.approve(call=TOP_UP.get(), actor=approver)
    work()
    assert (outcomes(ticket), TOP_UP.get().arguments["note"]) == (["proven"], "{today} for 555-0102.")


def step(step_id):
    return StepRecord.objects.filter(step_id=step_id)


def arguments(**values):
    return lambda: TOP_UP.update(arguments=TOP_UP.get().arguments | values)


def rules(risk, **values):
    return lambda: TOP_UP.update(risk=risk, rules=TOP_UP.get().rules | values)


def sent_before():
    copy(TOP_UP, arguments={"line": "l1", "gb": 1}, started_at=TOP_UP.get().started_at - HOUR)()
    TOP_UP.update(risk="low")


def one_item_too_many():
    for _ in range(19):
        copy(ITEMS)()
    step("lines").update(item_calls=list(ITEMS.values_list("pk", flat=True)))


PLANTED = [
    (
        "different inputs",
        change(ToolCall.objects.filter(as_check__phase="after"), inputs={"steps.line.id": "l1"}),
    ),
    ("at low risk, although its tool's was medium", lambda: LINES.update(rules={"risk": "medium"})),
    ("although it had been raised", change(TOP_UP, risk="low")),
    ("at medium risk, although “chosen.line.gb == .* was true", change(TOP_UP, risk="medium")),
    ("at low risk, although .* was true", change(TOP_UP, risk="low", raised_because="")),
    ("without the approval", change(TOP_UP, decided_by=None)),
    ("no earlier look-up for its customer", arguments(line="l9")),
    ("no earlier look-up for its customer", arguments(line=["l2", "l9"])),
    ("no earlier look-up for its customer", change(LINES, origin="typed")),
    ("no earlier look-up for its customer", change(LINES, finished_at=F("finished_at") + HOUR)),
    ("per_customer_per_day allows 1", sent_before),
    ("per_day allows 0", rules("medium", limit={"per_day": 0})),
    ("schema does not allow", change(step("amount"), value=50)),
    ("left without a value", change(step("amount"), value=None)),
    ("not on offer", change(step("line"), answer="555-0999")),
    ("not on offer", change(step("line"), options=[], value="l9")),
    ("another “gb” than step amount collected", arguments(gb=50)),
    ("a call that its version does not have", arguments(note="Tomorrow for 555-0102.")),
    ("before the 1h of step settle", change(step("settle"), created_at=F("created_at") + HOUR / 60)),
    ("made a change for an item", lambda: ITEMS.filter(pk=ITEMS.first().pk).update(read_only=False)),
    ("for an item that its version", lambda: ITEMS.filter(pk=ITEMS.first().pk).update(tool_key="other")),
    ("more than 20 items", one_item_too_many),
    ("took step settle where its version has usable->person", change(step("usable->active"), answer="no")),
    ("took step settle where its version has usable->active", lambda: step("usable->active").delete()),
    ("had not pinned", lambda: step("usable").update(called=Version.objects.first())),
    ("had not pinned", change(Walk.objects, called={})),
]


def test_each_planted_violation_is_caught(history, subtests):
    Tool.objects.update(risk="high", choose_from={}, raise_risk=[], limit={})  # Later edits change nothing.
    assert_each_is_caught(PLANTED, subtests)
