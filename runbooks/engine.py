"""Picks a runbook's next step. The author wrote the order, and the model has no say in it."""

from typing import Any, Literal

from pydantic import BaseModel

END = "end"


class Answer(BaseModel, frozen=True):
    label: str
    then: str = ""


class Step(BaseModel, frozen=True):
    """A step as a version stores it. Answers are a list, because PostgreSQL reorders an object's keys."""

    id: str
    kind: Literal["ask", "say", "tool"]
    text: str = ""
    tool: str = ""
    arguments: dict[str, Any] = {}
    answers: list[Answer] = []
    then: str = ""
    help: str = ""
    accept_earlier_answer: bool = False

    @property
    def labels(self) -> list[str]:
        return [answer.label for answer in self.answers]

    def answer_named(self, label: str) -> Answer | None:
        wanted = label.strip().casefold()
        return next((each for each in self.answers if each.label.casefold() == wanted), None)


class Flow:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self._places = {step.id: place for place, step in enumerate(steps)}

    def __getitem__(self, step_id: str) -> Step:
        return self.steps[self._places[step_id]]

    @property
    def first(self) -> Step:
        return self.steps[0]

    def after(self, step_id: str, label: str = "") -> Step | None:
        """Follows the answer's branch, else the step's `then`, else the list. Returns None at the end."""
        step = self[step_id]
        answer = step.answer_named(label)
        if target := (answer and answer.then) or step.then:
            return None if target == END else self[target]
        place = self._places[step_id] + 1
        return self.steps[place] if place < len(self.steps) else None
