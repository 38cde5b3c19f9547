"""Picks a runbook's next step. The author wrote the order, and the model has no say in it."""

from collections.abc import Iterator, Mapping
from functools import partial

from runbooks.steps import END, Call, HandOff, Step

# A called runbook's step has the id "basics->restart", after the step that calls it. No authored id has one.
ARROW = "->"


class Flow:
    def __init__(self, steps: list[Step], called: Mapping[str, list[Step]] | None = None) -> None:
        """`called` has the steps of other runbooks, by casefolded key. They follow each call of them."""
        self.steps = list(_with_calls(steps, called, prefix="", at_end=END)) if called else steps
        self._places = {step.id: place for place, step in enumerate(self.steps)}

    def __getitem__(self, step_id: str) -> Step:
        return self.steps[self._places[step_id]]

    @property
    def first(self) -> Step:
        return self.steps[0]

    @property
    def calls(self) -> set[str]:
        """The casefolded keys of the runbooks that it calls."""
        return {step.runbook.casefold() for step in self.steps if isinstance(step, Call)}

    def has_steps_of(self, call: Call) -> bool:
        return call.then.startswith(call.id + ARROW)

    def after(self, step_id: str, label: str = "") -> Step | None:
        """Follows the answer's branch, else the step's `then`, else the list. Returns None at the end."""
        step = self[step_id]
        if target := END if isinstance(step, HandOff) else step.target_for(label):
            return None if target == END else self[target]
        place = self._places[step_id] + 1
        return self.steps[place] if place < len(self.steps) else None


def authored_id(step_id: str) -> str:
    """The id that the step has in its own runbook, and that `steps.ID` reads."""
    return step_id.rpartition(ARROW)[2]


def _with_calls(
    steps: list[Step], called: Mapping[str, list[Step]], *, prefix: str, at_end: str
) -> Iterator[Step]:
    """Names every target outright. The end of a called runbook leads to whatever follows the call."""

    def rename(target: str, *, following: str) -> str:
        return at_end if (target or following) == END else prefix + (target or following)

    for step, following in zip(steps, [*(each.id for each in steps[1:]), END], strict=True):
        placed = step.with_targets(partial(rename, following=following))
        placed = placed.model_copy(update={"id": prefix + step.id})
        key = step.runbook.casefold() if isinstance(step, Call) else ""
        if key not in called:
            yield placed
            continue
        inner = f"{placed.id}{ARROW}"
        yield placed.model_copy(update={"then": inner + called[key][0].id})
        # A runbook that calls itself cannot be saved. Leaving it out makes sure that this ends.
        others = {name: each for name, each in called.items() if name != key}
        yield from _with_calls(called[key], others, prefix=inner, at_end=placed.then)
