"""Checks that calls between runbooks end, and that a walk through them can be recorded."""

from collections.abc import Iterator

from policies.vocabulary import did_you_mean
from runbooks.catalogue import Catalogue, Size
from runbooks.engine import ARROW
from runbooks.errors import Causes, StepError
from runbooks.steps import Call, Step

MOST_EXPANDED_STEPS = 2000
EXPANDED_ID_CHARACTERS = 300

Ways = dict[str, list[str]]  # from `Catalogue.ways_to`


def call_errors(step: Step, catalogue: Catalogue, ways_here: Ways) -> Causes:
    if not isinstance(step, Call):
        return
    if not step.runbook:
        yield "call", "No runbook is named."
    elif not catalogue.find(step.runbook):
        hint = did_you_mean(step.runbook, (entry.key for entry in catalogue.runbooks.values()))
        yield "call", f"This product has no runbook with the key “{step.runbook[:200]}”.{hint}"
    elif way := ways_here.get(step.runbook.casefold()):
        yield "call", f"This call makes a cycle, which would never end: {' calls '.join([way[-1], *way])}."


def size_errors(key: str, catalogue: Catalogue, ways_here: Ways) -> Iterator[StepError]:
    """A caller grows with this runbook. One that is being saved too reports its own size."""
    for name in ways_here:
        entry, is_this = catalogue.runbooks[name], name == key.casefold()
        if (
            entry.flow.calls
            and (is_this or entry.is_saved)
            and (excess := _excess(catalogue.sizes.get(name)))
        ):
            which = "this runbook" if is_this else f"“{entry.key}”, which leads to this one,"
            yield StepError(f"With the runbooks that it calls, {which} would have {excess}")
            return


def _excess(size: Size | None) -> str:
    if size and size.steps > MOST_EXPANDED_STEPS:
        return f"more than {MOST_EXPANDED_STEPS:,} steps, which is the limit."
    if size and size.longest_id > EXPANDED_ID_CHARACTERS:
        return (
            f"an id of {size.longest_id:,} characters; the limit is {EXPANDED_ID_CHARACTERS}. A called "
            f"step's id starts with those of the steps that call it, as in basics{ARROW}restart."
        )
    return ""
