"""Sends a wave of conversations into each fault in turn."""

import time
from dataclasses import dataclass, field

from tests import scripted_api
from tests.chaos.faults import Fault
from tests.chaos.outside import Accounts, Gate, Model
from tests.chaos.people import PATIENCE_SECONDS, Conversation, Record
from tests.chaos.stack import stack
from tests.chaos.stories import write_product
from tests.tool_service import ToolService

ARRIVAL_SECONDS = 0.2


@dataclass
class Wave:
    fault: Fault
    records: list[Record]
    # In flight as it struck.
    model_calls: int
    changes: int
    writes: int
    recovered_at: float

    @property
    def resumed_in(self):
        """The longest that anyone waited for the AI's next message once the fault was over."""
        waits = [wait for record in self.records for wait in record.waits]
        return max([0, *(ended - max(began, self.recovered_at) for began, ended in waits)])


@dataclass
class Run:
    waves: list[Wave] = field(default_factory=list)
    audit: list[str] = field(default_factory=list)
    died: list[str] = field(default_factory=list)  # processes that ended unasked


def run(faults, *, conversations, logs, on_wave=lambda wave: None, **variables):
    with (
        scripted_api.ScriptedApi() as api,
        ToolService() as service,
        stack(
            logs,
            REASONER="claude",
            ANTHROPIC_API_KEY=scripted_api.KEY,
            ANTHROPIC_BASE_URL=api.url,
            OUTBOUND_ALLOWED_HOSTS=service.host,
            **variables,
        ) as desk,
    ):
        model, accounts = Model(api), Accounts(service)
        approver, *tokens = desk.start(write_product(desk.folder / "sync", service.url), conversations)
        everyone = [
            Conversation(number, client=desk.client, accounts=accounts, token=token, approver=approver)
            for number, token in enumerate(tokens)
        ]
        result = Run()
        for index, fault in enumerate(faults):
            first, last = (conversations * edge // len(faults) for edge in (index, index + 1))
            result.waves.append(_wave(fault, everyone[first:last], desk, model, accounts))
            on_wave(result.waves[-1])
        result.died = [process.log.stem for process in desk.processes if process.has_died]
        for conversation in everyone:
            conversation.look_back()
        result.audit = desk.audit()
        return result


def _wave(fault, people, desk, model, accounts):
    """Most are in mid-conversation when it strikes. The last fifth are opening their tickets."""
    fifth = len(people) // 5
    early, later, last = people[: -2 * fifth], people[-2 * fifth : -fifth], people[-fifth:]
    accounts.gate = Gate(max(1, fifth // 2))
    for conversation in early:
        conversation.start()
        time.sleep(ARRIVAL_SECONDS)
    _until(lambda: accounts.gate.is_full)
    model.gate = Gate(fifth)
    for conversation in later:
        conversation.start()
    _until(lambda: model.gate.is_full)
    for conversation in last:
        conversation.start()
    _until(lambda: sum(bool(conversation.route) for conversation in last) >= fifth // 5)

    writes = sum(conversation.is_writing for conversation in people)
    with fault.strike(desk, model):
        model.gate.opened.set()
        accounts.gate.opened.set()
        time.sleep(fault.seconds)
    recovered_at = time.monotonic()
    for conversation in people:
        conversation.join()
    records = [conversation.record for conversation in people]
    return Wave(fault, records, model.gate.held, accounts.gate.held, writes, recovered_at)


def _until(check):
    """If it never comes true the run goes on, and its records say why."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not check() and time.monotonic() < deadline:
        time.sleep(0.005)
