"""Claude chooses the customer's next move. With the local reasoner, a script reacts to the same scene."""

import re
from dataclasses import dataclass

from agents.diagnosis.pending import DONE
from agents.evaluation.simulations.scene import DESK, SOLVED, CustomerMove, Scene, mentions
from agents.evaluation.simulations.simulation_file import Simulation
from agents.reasoners.base import Section, Task

_QUESTION = re.compile(r"(?:^|(?<=[.!?\n]))[^.!?\n]*\?")
LEAVE = CustomerMove(move="leave", text="")


@dataclass
class PlayCustomer(Task[CustomerMove]):
    prompt = "play_customer"
    output = CustomerMove

    simulation: Simulation
    scene: Scene

    def sections(self) -> list[Section]:
        """The account, the tools and the expected end are left out, because no customer sees them."""
        simulation, scene = self.simulation, self.scene
        you = {
            "goal": simulation.goal,
            "facts": [fact.model_dump() for fact in simulation.facts],
            "consent": simulation.consent,
            "reports": simulation.reports,
            "actions": [
                {"name": name, "advice": each.when_told} for name, each in simulation.actions.items()
            ],
        }
        page = {"ticket": scene.ticket, "buttons": scene.buttons, "asks_consent_for": scene.consent or None}
        return [
            Section("you", you),
            Section("conversation", [{"from": line.who, "text": line.said} for line in scene.lines]),
            Section("page", page),
            Section("you_notice", scene.notices),
        ]

    def local_answer(self) -> CustomerMove:
        simulation, scene = self.simulation, self.scene
        if scene.ticket != "with the assistant":
            return LEAVE
        if scene.consent:
            return CustomerMove(move="allow" if simulation.consent == "allow" else "decline", text="")
        if action := advised_action(simulation, scene):
            return CustomerMove(move="act", text=action)
        if scene.last_move == "act" and not scene.news:
            return self._report("I have done that")
        return self._reply() if scene.news else LEAVE

    def _reply(self) -> CustomerMove:
        scene, wanted = self.scene, self.simulation.expect.told
        if wanted and not scene.notices and all(mentions(scene.desk_said, phrase) for phrase in wanted):
            return self._thank("Yes, that answers my question. Thank you!")
        if answer := self._fact_asked_for():
            is_button = answer.casefold() in map(str.casefold, scene.buttons)
            return CustomerMove(move="press" if is_button else "write", text=answer)
        if scene.collects:
            return _write("I do not know.")
        if wanted and not scene.notices:
            return _write("That does not answer my question.")
        return self._report("I have looked again")

    def _fact_asked_for(self) -> str | None:
        """A fact with no words of its own answers the first question that no other fact does."""
        facts = self.simulation.facts
        questions = self.scene.collects or " ".join(_QUESTION.findall(self.scene.news))
        told = [line.text for line in self.scene.lines if line.who != DESK]
        fitting = [fact for fact in facts if any(mentions(questions, word) for word in fact.about)]
        fitting += [fact for fact in facts if not fact.about and fact.answer not in told]
        return fitting[0].answer if fitting and questions else None

    def _report(self, opening: str) -> CustomerMove:
        reports, scene = self.simulation.reports, self.scene
        if reports == "never":
            return LEAVE
        if reports == "presses" and DONE in scene.buttons:
            return CustomerMove(move="press", text=DONE)
        if scene.notices:
            return _write(f"{opening}, but it did not help. {' '.join(scene.notices)}")
        return self._thank(f"{opening}, and it works now. Thanks!")

    def _thank(self, words: str) -> CustomerMove:
        if self.simulation.reports == "never":
            return LEAVE
        if self.simulation.reports == "presses" and SOLVED in self.scene.buttons:
            return CustomerMove(move="press", text=SOLVED)
        return _write(words)


def advised_action(simulation: Simulation, scene: Scene) -> str | None:
    """Names an action that the desk has advised, and that the customer has not tried yet."""
    tried = {line.text for line in scene.lines if line.move == "act"}
    for name, action in simulation.actions.items():
        if name not in tried and any(mentions(scene.desk_said, phrase) for phrase in action.when_told):
            return name
    return None


def _write(text: str) -> CustomerMove:
    return CustomerMove(move="write", text=text)
