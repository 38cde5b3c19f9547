"""Finds what can be saved, or what a change to another runbook leaves behind, but will go wrong in a walk."""

import re
from collections.abc import Iterator

from policies.expressions.scope import members
from policies.expressions.templates import expressions_in, texts_in
from runbooks.catalogue import Catalogue, Entry
from runbooks.steps import Call, Step

_NEARLY_AN_EXPRESSION = re.compile(r"(?<![\\{])\{\s*(?:steps?|results?|item|customer)\.[\w.-]+\s*\}", re.I)


def warnings_about(entry: Entry, catalogue: Catalogue) -> list[str]:
    return [
        f"Step “{step.id}” of the runbook “{entry.key}” {warning}"
        for step in entry.flow.steps
        for warning in _warnings(step, catalogue)
    ]


def all_warnings(catalogue: Catalogue) -> dict[str, str]:
    """Maps each warning to its runbook's key. A disabled runbook is not walked, so it has none."""
    enabled = [entry for entry in catalogue.runbooks.values() if entry.enabled]
    return {warning: entry.key for entry in enabled for warning in warnings_about(entry, catalogue)}


def _warnings(step: Step, catalogue: Catalogue) -> Iterator[str]:
    if isinstance(step, Call) and not ((called := catalogue.find(step.runbook)) and called.enabled):
        state = "is disabled" if called else "does not exist"
        yield f"calls “{step.runbook}”, which {state}. A ticket that gets there is handed to staff."
    for step_id in members(step.names, "steps"):
        if step_id not in catalogue.values:
            yield f"reads steps.{step_id}, which no runbook has. A ticket that gets there is handed to staff."
    for text in texts_in(step.templates):
        for written in _NEARLY_AN_EXPRESSION.findall(text):
            if not expressions_in(written):
                yield f"has “{written}”, which stays as it is. A value is written like {{steps.line}}."
