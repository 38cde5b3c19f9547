"""A runbook with every kind of step, for the pages and records that show a walk."""

from datetime import timedelta

from django.db.models import F

from agents.diagnosis import waits
from agents.models import StepRecord
from tests.agents.driving import proposal, reply, work
from tests.agents.fixing import press
from tests.agents.phone_lines import ADD_DATA, HOW_MUCH, PICK_A_LINE
from tickets.actions import silence
from tickets.models import Event

HIDDEN_ID = "line-7f3a"
CONDITION = "steps.line.active"
REASON = "They may be reselling data."
STEPS = [
    {"id": "basics", "call": "pick"},
    {"id": "trusted", "if": CONDITION, "then": "amount", "else": "suspect"},
    HOW_MUCH,
    ADD_DATA,
    {"id": "settle", "wait": "7d"},
    {"id": "suspect", "hand_off": REASON},
]


class LongWalk:
    """Each method takes the ticket one stage further."""

    def __init__(self, claude, phones, ticket):
        self.claude, self.phones, self.ticket = claude, phones, ticket
        phones.account["lines"] = ["l1", HIDDEN_ID]
        phones.lines[HIDDEN_ID] = phones.lines.pop("l2") | {"id": HIDDEN_ID}
        phones.add_runbook(PICK_A_LINE, key="pick")
        phones.add_runbook(STEPS)

    def start(self):
        self.claude.script(proposal())
        work()
        return self

    def pick(self):
        press(self.ticket, "basics->line", "555-0102")
        return self

    def give(self, amount):
        self.claude.script(proposal(reading="answer", step_answer=amount))
        reply(self.ticket, f"Make it {amount} please")
        return self

    def to_the_wait(self):
        return self.start().pick().give("5").give("1.5")

    def to_the_end(self):
        self.to_the_wait()
        let_days_pass(7)
        return self


def let_days_pass(days):
    """Reminders are looked for first, as a worker may well do."""
    Event.objects.update(created_at=F("created_at") - timedelta(days=days))
    StepRecord.objects.update(
        due_at=F("due_at") - timedelta(days=days), created_at=F("created_at") - timedelta(days=days)
    )
    silence.chase()
    waits.sweep()
    work()
