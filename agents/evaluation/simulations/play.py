"""Plays one simulation from its opening to its end. Simulations share tools, so they run one at a time."""

import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Any

from agents import audit
from agents.errors import HandOff
from agents.evaluation.clock import movable_clock
from agents.evaluation.run import new_user
from agents.evaluation.scenarios.tools import stand_in
from agents.evaluation.simulations import judge
from agents.evaluation.simulations.account import Account
from agents.evaluation.simulations.customer import PlayCustomer, advised_action
from agents.evaluation.simulations.desk import SimulatedDesk
from agents.evaluation.simulations.fields import Event
from agents.evaluation.simulations.scene import CUSTOMER, DESK, MEANWHILE, CustomerMove, Line, Scene
from agents.evaluation.simulations.simulation_file import Simulation
from agents.models import Session, Status, ToolCall
from agents.models.domains import SIMULATIONS
from agents.reasoners.base import Failure, ReasonerError
from agents.runner import Turn
from agents.runner.loop import retry_delay
from support.database import release_database
from support.errors import Refused
from support.models import Product, Role

MOST_MOVES = 20
MOST_RETRIES = 3
SHORTEST_STEP, LONGEST_STEP = timedelta(seconds=1), timedelta(hours=6)
AFTER_A_SIGNAL = timedelta(seconds=5)  # A watch that has just run rests a moment first.


@dataclass(frozen=True)
class Played:
    name: str
    line: int | None
    attempt: int
    errors: list[str]
    transcript: list[Line]

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "transcript": [{"who": each.who, "text": each.said} for each in self.transcript]
        }


def in_rounds(simulations: list[Simulation], repeat: int) -> list[tuple[Simulation, int]]:
    """Each is played once before any is played again, so a run that is cut short has still seen them all."""
    return [(simulation, attempt) for attempt in range(1, repeat + 1) for simulation in simulations]


def play(product: Product, simulation: Simulation, attempt: int = 1) -> Played:
    account = Account(simulation.account, simulation.tools)
    known_violations = set(audit.violations())
    with movable_clock() as advance:
        conversation = _Conversation(product, simulation, account, advance)
        with stand_in(product, simulation.enabled_tools, conversation.answer_call):
            errors = conversation.play()
    errors += account.errors
    errors += [f"the audit found: {each}" for each in audit.violations() if each not in known_violations]
    release_database()
    return Played(simulation.name, simulation.line, attempt, errors, conversation.lines)


class _Conversation:
    def __init__(
        self, product: Product, simulation: Simulation, account: Account, advance: Callable[[timedelta], None]
    ) -> None:
        self.simulation, self.account, self.advance = simulation, account, advance
        self.desk = SimulatedDesk(
            product=product, opening=simulation.opening, customer=new_user(), staff=new_user(Role.ADMIN)
        )
        self.lines = [Line(CUSTOMER, simulation.opening, "write")]
        self.events = list(simulation.events)

    def play(self) -> list[str]:
        try:
            errors = self._converse()
        except Refused as refusal:
            errors = [f"the customer's last move was not possible: {refusal}"]
        except (ReasonerError, HandOff) as error:
            errors = [f"the model did not play the customer: {error.detail}"]
        said = self._scene().desk_said
        errors = judge.errors(self.simulation.expect, self.desk.ending(self.account.state, said)) + errors
        self.desk.close()
        return errors

    def answer_call(self, call: ToolCall) -> Any:
        self._read_messages()
        result = self.account.answer(call.tool_key, call.arguments, read_only=call.read_only)
        if not call.read_only:
            self._tell(f"The desk calls {call.tool_key}.")
        return result

    def _converse(self) -> list[str]:
        self._let_the_desk_work()
        while sum(line.who == CUSTOMER for line in self.lines) <= MOST_MOVES:
            scene = self._scene()
            if self.events and self._has_come(self.events[0].when, scene):
                self._happen(self.events.pop(0))
            elif self.desk.wait_left() is not None:
                self._let_the_wait_pass()
            elif scene.last_move == "leave":
                return [f"the moment “{event.when}” never came for an event" for event in self.events[:1]]
            else:
                self._make(_choose(PlayCustomer(self.simulation, scene)))
        return [f"the customer was still there after {MOST_MOVES} moves"]

    def _scene(self) -> Scene:
        return Scene(
            lines=[line for line in self.lines if line.who != MEANWHILE],
            ticket=self.desk.state(),
            buttons=self.desk.buttons(),
            consent=self.desk.consent_request(),
            notices=self.account.noticed(self.simulation.symptoms),
            collects=self.desk.value_request(),
        )

    def _has_come(self, moment: str, scene: Scene) -> bool:
        return {
            "replied": bool(scene.news),
            "advised": advised_action(self.simulation, scene) is not None,
            "acted": scene.last_move == "act",
            "asked_consent": bool(scene.consent),
            "waiting": self.desk.wait_left() is not None,
            "resolved": scene.ticket == "resolved",
            "left": scene.last_move == "leave",
        }[moment]

    def _happen(self, event: Event) -> None:
        if event.sets:
            self.account.change(event.sets)
            self._tell(f"The account changes: {', '.join(event.sets)}.")
        if event.signal:
            self._tell("The product sends a signal.")
            self.desk.signal()
            self._let_time_pass(AFTER_A_SIGNAL)
        if event.wait:
            self._tell(f"Time passes: {str(event.wait).removesuffix(', 0:00:00')}.")
            self._let_time_pass(event.wait)
        if event.write or event.press:
            self._make(
                CustomerMove(move="write" if event.write else "press", text=event.write or event.press)
            )

    def _make(self, move: CustomerMove) -> None:
        self.lines.append(
            Line(CUSTOMER, move.text if move.move in ("write", "press", "act") else "", move.move)
        )
        if move.move == "act":
            if move.text not in self.simulation.actions:
                raise Refused(f"There is no action “{move.text}”.")
            self.account.change(self.simulation.actions[move.text].sets)
        elif move.move != "leave":
            self.desk.take(move)
            self._let_the_desk_work()

    def _let_time_pass(self, total: timedelta) -> None:
        while total:
            total -= self._let_a_while_pass(at_most=total)

    def _let_the_wait_pass(self) -> None:
        """The customer has been told that they need do nothing, so they do nothing until there is news."""
        self._tell("Time passes while the runbook waits.")
        count = len(self.lines)
        while len(self.lines) == count and self.desk.wait_left() is not None:
            self._let_a_while_pass()

    def _let_a_while_pass(self, at_most: timedelta = LONGEST_STEP) -> timedelta:
        """The clock stops wherever a watch or a wait is due, and often enough for reminders and expiry."""
        step = min(at_most, LONGEST_STEP, max(self.desk.time_to_next_work(), SHORTEST_STEP))
        self.advance(step)
        self.desk.do_background_work()
        self._let_the_desk_work()
        return step

    def _let_the_desk_work(self) -> None:
        self.desk.take_turns()
        self._read_messages()
        while self.simulation.approval != "ignore" and (key := self.desk.awaits_approval()):
            self._tell(f"Staff {self.simulation.approval} {key}.")
            self.desk.decide(self.simulation.approval)
            self.desk.take_turns()
            self._read_messages()

    def _read_messages(self) -> None:
        self.lines += [Line(DESK, text) for text in self.desk.unread_messages()]

    def _tell(self, text: str) -> None:
        self.lines.append(Line(MEANWHILE, text))


def _choose(task: PlayCustomer) -> CustomerMove:
    """Each move has a session of its own, so that its call is recorded but spends no ticket's budget."""
    session = Session.objects.create(agent=SIMULATIONS, trigger=Session.Trigger.STAFF)
    try:
        for tries in range(MOST_RETRIES):
            try:
                return Turn(session).ask(task).output
            except ReasonerError as error:
                if error.failure != Failure.TRANSIENT:
                    raise
                time.sleep(retry_delay(tries, seconds_left=float("inf"), retry_after=error.retry_after))
        return Turn(session).ask(task).output
    finally:
        session.move_to(Status.CANCELLED)
        session.save()
