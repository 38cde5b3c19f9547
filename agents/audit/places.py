"""Reads a version's stored steps, and follows a call with a stack where the engine copies the steps in."""

from dataclasses import dataclass
from typing import Any

from agents.models import Walk
from runbooks.models import Version

Step = dict[str, Any]


@dataclass(frozen=True)
class Place:
    """A step, and the `call` step by which its runbook was entered."""

    steps: list[Step]
    index: int = 0
    caller: "Place | None" = None

    @property
    def step(self) -> Step:
        return self.steps[self.index]

    @property
    def id(self) -> str:
        return f"{self.caller.id}->{self.step['id']}" if self.caller else self.step["id"]

    @property
    def branches(self) -> dict[str, str]:
        """The target of each answer, if the step must be left with one."""
        step = self.step
        if step["kind"] == "if":
            return {"yes": step["then"], "no": step["otherwise"]}
        return {answer["label"]: answer["then"] or step["then"] for answer in step.get("answers", [])}

    def go_to(self, target: str) -> "Place | None":
        """No target means the next step. No step has the id "end", so that one leaves the runbook."""
        ids = [step["id"] for step in self.steps]
        if target in ids:
            return Place(self.steps, ids.index(target), self.caller)
        if not target and self.index + 1 < len(ids):
            return Place(self.steps, self.index + 1, self.caller)
        return self.caller.go_to(self.caller.step["then"]) if self.caller else None


class Route:
    """The versions that a walk pinned when it began."""

    def __init__(self, walk: Walk) -> None:
        versions = Version.objects.filter(runbook__product=walk.version.runbook.product_id)
        by_id = versions.in_bulk(walk.called.values())
        self.called = {key: by_id[pk] for key, pk in walk.called.items() if pk in by_id}
        self.first = Place(walk.version.steps)

    def version_called_at(self, place: Place) -> Version | None:
        return self.called.get(place.step["runbook"].casefold()) if place.step["kind"] == "call" else None

    def after(self, place: Place, answer: str) -> Place | None:
        if version := self.version_called_at(place):
            return Place(version.steps, caller=place)
        if place.step["kind"] == "hand_off":
            return None
        return place.go_to(place.branches[answer] if place.branches else place.step["then"])

    def step(self, step_id: str) -> Step:
        """Finds a step by the id in its record. One that does not exist has no fields."""
        steps, found = self.first.steps, {}
        for part in step_id.split("->"):
            found = next((step for step in steps if step["id"] == part), {})
            version = self.called.get(found.get("runbook", "").casefold())
            steps = version.steps if version else []
        return found
