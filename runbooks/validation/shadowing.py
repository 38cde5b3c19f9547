"""`steps.ID` reads the last step taken with that id, so a called runbook could replace a caller's value.

That would pass a `collect` step's limit unseen, and is refused wherever the caller goes on to use the value.
"""

from collections.abc import Iterator

from policies.expressions.scope import members
from runbooks.catalogue import Catalogue
from runbooks.errors import StepError
from runbooks.steps import Call, Step, UseTool
from runbooks.validation.calls import Ways
from runbooks.validation.paths import Paths


def shadowing_errors(key: str, catalogue: Catalogue, ways_here: Ways) -> Iterator[StepError]:
    """Also looks at the runbooks that lead to this one. One that is being saved too reports its own."""
    for name in ways_here:
        entry, is_this = catalogue.runbooks[name], name == key.casefold()
        if not entry.flow.calls or not (is_this or entry.is_saved):
            continue
        for place, step_id, other in _replaced(Paths(entry.flow.steps), catalogue):
            cause = (
                f"“{entry.key}” uses its own steps.{step_id} after a call that leads to “{other}”, "
                "whose step of that id would replace the value. Give one of the two another id."
            )
            yield StepError(cause, place, step_id, "id") if is_this else StepError(cause)


def _replaced(paths: Paths, catalogue: Catalogue) -> Iterator[tuple[int, str, str]]:
    """Yields the place and the id of each such step, and the key of the runbook that replaces its value."""
    steps = {place: step for place, step in enumerate(paths.steps) if place in paths.before}
    inside = {
        place: {
            each.id: entry.key for entry in catalogue.reached_from(step.runbook) for each in entry.flow.steps
        }
        for place, step in steps.items()
        if isinstance(step, Call)
    }
    for place, step in steps.items():
        calls = [
            at for at in inside if step.has_value and step.id in inside[at] and place in paths.before[at]
        ]
        for call in calls:
            later = (each for at, each in steps.items() if call in paths.before[at])
            if any(step.id in _read_by(each, catalogue) for each in later):
                yield place, step.id, inside[call][step.id]
                break


def _read_by(step: Step, catalogue: Catalogue) -> set[str]:
    """The ids that a step reads: by itself, through its tool, or in what it calls and that lacks them."""
    if isinstance(step, Call):
        inner = [each for entry in catalogue.reached_from(step.runbook) for each in entry.flow.steps]
        read = [_read_by(each, catalogue) for each in inner if not isinstance(each, Call)]
        return set().union(*read) - {each.id for each in inner}
    tool = catalogue.tools.get(step.tool) if isinstance(step, UseTool) else None
    return set(members(step.names | (tool.names if tool else set()), "steps"))
