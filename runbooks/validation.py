"""What must hold of a runbook's steps, so that every walk goes forward and can be recorded."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from policies.arguments import argument_errors
from policies.models import Tool
from runbooks.engine import ARROW
from runbooks.steps import END, NO, YES, Ask, HandOff, If, Spoken, Step, UseTool
from support import limits
from support.errors import Refused

MOST_STEPS = 500
ID_CHARACTERS = 100
ANSWER_CHARACTERS = 200
TEXT_CHARACTERS = 10_000

Causes = Iterator[tuple[str, str]]  # a field, and what is wrong with it


@dataclass(frozen=True)
class StepError:
    """`place` counts steps from 0, and is None for the list as a whole. `field` is as authors write it."""

    cause: str
    place: int | None = None
    step_id: str = ""
    field: str = ""

    def __str__(self) -> str:
        if self.place is None:
            return self.cause
        name = f" (“{self.step_id[:100]}”)" if self.step_id else ""
        return f"Step {self.place + 1}{name}: {self.cause}"


class BadSteps(Refused):
    def __init__(self, errors: list[StepError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self.errors = errors


def tools_by_key(product_id: int) -> dict[str, Tool]:
    return {tool.key: tool for tool in Tool.objects.for_product(product_id)}


def check_steps(steps: list[Step], tools: Mapping[str, Tool]) -> None:
    """Raises BadSteps with every error."""
    if not steps:
        raise BadSteps([StepError("A runbook needs at least one step.")])
    if len(steps) > MOST_STEPS:
        raise BadSteps([StepError(f"The runbook has {len(steps):,} steps; the limit is {MOST_STEPS}.")])
    places = {step.id: place for place, step in reversed(list(enumerate(steps)))}
    errors = [
        StepError(cause, place, step.id, field)
        for place, step in enumerate(steps)
        for field, cause in (
            *_id_errors(step, place, places),
            *_text_errors(step),
            *_answer_errors(step),
            *_target_errors(step, place, places),
            *_tool_errors(step, tools),
        )
    ]
    if errors := errors + list(_unreachable(steps, places)):
        raise BadSteps(errors)


def _id_errors(step: Step, place: int, places: dict[str, int]) -> Causes:
    if not step.id:
        yield "id", "A step needs an id."
    elif step.id.lower() == END:
        yield "id", f"The id “{END}” is reserved: as a target, it ends the runbook."
    elif places[step.id] != place:
        yield "id", f"Step {places[step.id] + 1} already has this id."
    elif ARROW in step.id or len(step.id.splitlines()) > 1:
        yield "id", f"An id cannot contain a line break or “{ARROW}”."


def _text_errors(step: Step) -> Causes:
    if isinstance(step, Spoken) and not step.text:
        yield step.kind, f"There is no text to {step.kind}."
    for field, name, text, limit in (
        ("id", "The id", step.id, ID_CHARACTERS),
        (step.kind, "The text", step.text, TEXT_CHARACTERS),
        ("help", "The help", step.help, TEXT_CHARACTERS),
        ("arguments", "The list of arguments", _as_json(getattr(step, "arguments", {})), TEXT_CHARACTERS),
        *(("answers", "An answer", label, ANSWER_CHARACTERS) for label in step.labels),
    ):
        if len(text) > limit:
            yield field, f"{name} has {len(text):,} characters; the limit is {limit:,}."
        if limits.UNSTORABLE.search(text):
            yield field, f"{name} contains a NUL or an invalid Unicode character."


def _as_json(arguments: object) -> str:
    """Leaves a NUL as itself, where JSON would escape it, so that the check for NULs finds it."""
    text = json.dumps(arguments, ensure_ascii=False, default=str)
    return text.replace("\\\\", "//").replace("\\u0000", "\0")


def _answer_errors(step: Step) -> Causes:
    seen: dict[str, str] = {}
    for label in step.labels:
        if len(label.splitlines()) != 1:
            yield "answers", "An answer must be one line of text."
        elif first := seen.get(label.casefold()):
            yield "answers", f"The answers “{first}” and “{label}” are the same; case does not count."
        seen[label.casefold()] = label


def _target_errors(step: Step, place: int, places: dict[str, int]) -> Causes:
    targets = [("answers", answer.then) for answer in step.answers] if isinstance(step, Ask) else []
    targets += [("then", step.then), *([("else", step.otherwise)] if isinstance(step, If) else [])]
    for field, target in targets:
        if target in ("", END):
            continue
        if target not in places:
            yield field, f"The target “{target}” is unknown. Name a later step's id, or {END}."
        elif places[target] <= place:
            which = "this step itself" if places[target] == place else "an earlier step"
            yield field, f"The target “{target}” is {which}. Name a later step's id, or {END}."


def _tool_errors(step: Step, tools: Mapping[str, Tool]) -> Causes:
    if not isinstance(step, UseTool):
        return
    if step.tool not in tools:
        cause = f"The tool “{step.tool}” is unknown." if step.tool else "No tool is named."
        yield "tool", f"{cause} This product has: {', '.join(tools) or 'none'}."
    elif not _is_json(step.arguments):
        yield "arguments", "Arguments can hold only text, finite numbers, true, false, lists and fields."
    elif not step.names:
        for error in argument_errors(tools[step.tool].arguments, step.arguments):
            yield "arguments", f"The arguments do not fit {step.tool}: {error}."


def _is_json(arguments: object) -> bool:
    try:
        json.dumps(arguments, allow_nan=False)
    except (TypeError, ValueError):
        return False
    return True


def _unreachable(steps: list[Step], places: dict[str, int]) -> Iterator[StepError]:
    """Follows the steps by place and not by id, since the steps may have other errors."""
    reached = {0}
    for place, step in enumerate(steps):
        if place not in reached:
            cause = "This step is unreachable: no path from the first step leads to it."
            yield StepError(cause, place, step.id)
            continue
        labels = [YES, NO] if isinstance(step, If) else step.labels or [""]
        for target in [] if isinstance(step, HandOff) else map(step.target_for, labels):
            if places.get(target, place) > place:
                reached.add(places[target])
            elif target != END:
                # A mistyped target is not reported again at the step that it was probably meant for.
                meant = get_close_matches(target, places, n=1) if 0 < len(target) <= ID_CHARACTERS else []
                reached |= {place + 1, *(places[name] for name in meant)}
