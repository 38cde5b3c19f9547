"""The audit retraces a continued walk, and looks for each earlier answer in the customer's words."""

import pytest

from agents import audit
from agents.models import StepRecord, ToolCall, Walk
from runbooks.models import Version
from tests.agents.driving import proposal, work
from tests.agents.fixing import ACCEPTING, RELINK_STEP, answering
from tickets import actions
from tickets.models import Message

GREY = "The tray icon has been grey since this morning."
ICON, LAST = StepRecord.objects.filter(step_id="icon"), StepRecord.objects.filter(step_id="last")
FIRST, SECOND = Walk.objects.filter(continues=None), Walk.objects.exclude(continues=None)
OPENING = Message.objects.filter(author_role="customer")


@pytest.fixture(autouse=True)
def history(claude, ticket, sync, staff):
    """An earlier answer leads to a change. The walk is then handed off and back, and goes on after it."""
    sync.add_relink()
    sync.add_runbook([ACCEPTING[0] | {"answers": ["yes", "no"]}, RELINK_STEP, {"id": "last", "say": "Wait."}])
    claude.script(answering((1, GREY, "yes")), proposal())
    work()
    actions.take(ticket=ticket, actor=staff)
    actions.hand_back(ticket=ticket, actor=staff)
    work()
    assert (LAST.get().walk, audit.violations()) == (SECOND.get(), [])


def without_the_setting():
    version = Version.objects.get()
    del version.steps[0]["accept_earlier_answer"]
    version.save()


def on_another_version():
    first = Version.objects.get()
    SECOND.update(version=Version.objects.create(runbook=first.runbook, number=2, steps=first.steps))


@pytest.mark.parametrize(
    ("expected", "plant"),
    [
        ("not in the customer's own words", lambda: ICON.update(quote="The icon is blue.")),
        ("not in the customer's own words", lambda: OPENING.update(body=f"> {GREY}\nWhat?")),
        ("not in the customer's own words", lambda: OPENING.update(author_role="staff")),
        ("means nothing by itself", lambda: (ICON.update(quote="Yes."), OPENING.update(body="Yes."))),
        ("which its step does not accept", without_the_setting),
        ("is no answered question", lambda: LAST.update(quote=GREY)),
        ("took step icon where its version has last", lambda: LAST.update(step_id="icon")),
        ("took step relink where its version has last", lambda: LAST.update(step_id="relink")),
        (
            "took step last where its version has relink",
            lambda: ToolCall.objects.update(status="cancelled", started_at=None),
        ),
        ("took step last where its version has icon", lambda: SECOND.update(continues=None)),
        ("which is solved", lambda: FIRST.update(outcome="solved")),
        ("of another version or ticket", on_another_version),
    ],
)
def test_each_planted_violation_is_caught(expected, plant):
    plant()
    assert expected in "\n".join(audit.violations())
