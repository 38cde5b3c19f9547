"""Works out which steps can come before which. It goes by place, since the ids may have errors."""

from difflib import get_close_matches

from runbooks.errors import Causes
from runbooks.steps import END, Ask, If, Step
from runbooks.validation.fields import ID_CHARACTERS


class Paths:
    def __init__(self, steps: list[Step]) -> None:
        self.steps = steps
        self.places = {step.id: place for place, step in reversed(list(enumerate(steps)))}
        # Each step that can be reached has the places that some path passes on the way to it.
        self.before: dict[int, set[int]] = {0: set()}
        for place in range(len(steps)):
            if place in self.before:
                for following in self._following(place):
                    self.before.setdefault(following, set()).update(self.before[place], [place])

    def errors(self, place: int) -> list[tuple[str, str]]:
        step = self.steps[place]
        causes = list(self._target_errors(step, place))
        if step.id and self.places[step.id] != place:
            causes.append(("id", f"Step {self.places[step.id] + 1} already has this id."))
        if place not in self.before:
            causes.append(("", "This step is unreachable: no path from the first step leads to it."))
        return causes

    def _following(self, place: int) -> set[int]:
        step, found = self.steps[place], set()
        for target in set(map(step.target_for, step.outcomes)):
            if self.places.get(target, place) > place and target:
                found.add(self.places[target])
            elif target != END:
                # A mistyped target is not reported again at the step that it was probably meant for.
                is_an_id = 0 < len(target) <= ID_CHARACTERS
                meant = get_close_matches(target, self.places, n=1) if is_an_id else []
                found |= {place + 1, *(self.places[name] for name in meant)}
        return {each for each in found if each > place}

    def _target_errors(self, step: Step, place: int) -> Causes:
        targets = [("answers", answer.then) for answer in step.answers] if isinstance(step, Ask) else []
        targets += [("then", step.then), ("else", step.otherwise if isinstance(step, If) else "")]
        for field, target in targets:
            if target in ("", END) or self.places.get(target, place) > place:
                continue
            which = {None: "unknown", place: "this step itself"}.get(
                self.places.get(target), "an earlier step"
            )
            yield field, f"The target “{target[:200]}” is {which}. Name a later step's id, or {END}."
