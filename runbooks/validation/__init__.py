"""What must hold of a runbook's steps, so that every walk goes forward, ends, and can be recorded."""

from itertools import islice

from runbooks.catalogue import Catalogue
from runbooks.errors import BadSteps, StepError
from runbooks.validation.calls import call_errors, size_errors
from runbooks.validation.collecting import collect_errors
from runbooks.validation.expressions import expression_errors
from runbooks.validation.fields import field_errors, storage_errors
from runbooks.validation.paths import Paths
from runbooks.validation.shadowing import shadowing_errors
from runbooks.validation.tools import tool_errors

MOST_STEPS = 500
MOST_EXPRESSION_ERRORS = 3  # For one step. Each costs a search for the name that was meant.


def check_runbook(key: str, catalogue: Catalogue) -> None:
    """Raises BadSteps with every error. The catalogue already holds the steps that are to be saved."""
    steps = catalogue.runbooks[key.casefold()].flow.steps
    if not steps:
        raise BadSteps([StepError("A runbook needs at least one step.")])
    if len(steps) > MOST_STEPS:
        raise BadSteps([StepError(f"The runbook has {len(steps):,} steps; the limit is {MOST_STEPS}.")])
    paths, ways_here = Paths(steps), catalogue.ways_to(key)
    errors = []
    for place, step in enumerate(steps):
        # The later checks parse the step, so they only see one of a bounded size.
        causes = list(storage_errors(step)) or [
            *field_errors(step),
            *collect_errors(step),
            *tool_errors(step, catalogue.tools),
            *call_errors(step, catalogue, ways_here),
            *islice(expression_errors(place, paths, catalogue), MOST_EXPRESSION_ERRORS),
        ]
        errors += [StepError(cause, place, step.id, field) for field, cause in causes + paths.errors(place)]
    errors += size_errors(key, catalogue, ways_here)
    # This one looks inside the calls, which needs them to end and to be of a bounded size.
    if errors := errors or list(shadowing_errors(key, catalogue, ways_here)):
        raise BadSteps(errors)
