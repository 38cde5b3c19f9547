"""Checks the fields of a step that can be judged by themselves."""

import json
from datetime import timedelta

from runbooks.engine import ARROW
from runbooks.errors import Causes
from runbooks.steps import END, HandOff, If, Spoken, Step, Wait
from support import limits

ID_CHARACTERS = 100
ANSWER_CHARACTERS = 200
TEXT_CHARACTERS = 10_000
SHORTEST_WAIT, LONGEST_WAIT = timedelta(seconds=1), timedelta(days=7)

_CALLED = {
    **dict.fromkeys(("ask", "say", "collect"), "The text"),
    **{"id": "The id", "help": "The help", "hand_off": "The reason", "if": "The condition"},
    **{"arguments": "The list of arguments", "schema": "The schema", "answers": "An answer"},
}
_LIMITS = {"id": ID_CHARACTERS, "answers": ANSWER_CHARACTERS}


def storage_errors(step: Step) -> Causes:
    written = step.model_dump(by_alias=True, exclude_defaults=True, exclude={"answers"})
    for field, value in [*written.items(), *(("answers", label) for label in step.labels)]:
        name, limit = _CALLED.get(field, f"“{field}”"), _LIMITS.get(field, TEXT_CHARACTERS)
        if limits.nested_too_deeply(value):
            yield field, f"{name} is nested more than {limits.NESTING_LEVELS} levels deep."
            continue
        try:
            text = value if isinstance(value, str) else _as_json(value)
        except (TypeError, ValueError):
            yield field, f"{name} can hold only text, finite numbers, true, false, lists and fields."
            continue
        if len(text) > limit:
            yield field, f"{name} has {len(text):,} characters; the limit is {limit:,}."
        if limits.UNSTORABLE.search(text):
            yield field, f"{name} contains a NUL or an invalid Unicode character."


def field_errors(step: Step) -> Causes:
    yield from _id_errors(step.id)
    yield from label_errors("answers", step.labels)
    if isinstance(step, Spoken) and not step.text:
        yield step.kind, f"There is no text to {'say' if step.kind == 'say' else 'ask'}."
    elif isinstance(step, If) and not step.condition:
        yield "if", "An if step needs a condition."
    elif isinstance(step, Wait):
        yield from _wait_errors(step)
    elif isinstance(step, HandOff):
        if not step.reason:
            yield "hand_off", "A hand_off step needs a reason, which staff will read."
        if step.then:
            yield "then", "A hand_off step ends the runbook, so it has no “then”."


def label_errors(field: str, labels: list[str]) -> Causes:
    seen: dict[str, str] = {}
    for label in labels:
        if len(label.splitlines()) != 1:
            yield field, "An answer must be one line of text."
        elif first := seen.get(label.casefold()):
            yield field, f"The answers “{first}” and “{label}” are the same; case does not count."
        seen[label.casefold()] = label


def _id_errors(step_id: str) -> Causes:
    if not step_id:
        yield "id", "A step needs an id."
    elif step_id.lower() == END:
        yield "id", f"The id “{END}” is reserved: as a target, it ends the runbook."
    elif ARROW in step_id or len(step_id.splitlines()) > 1:
        yield "id", f"An id cannot contain a line break or “{ARROW}”."


def _wait_errors(step: Wait) -> Causes:
    try:
        if not SHORTEST_WAIT <= step.duration <= LONGEST_WAIT:
            yield "wait", f"A wait lasts from 1 second to {LONGEST_WAIT.days} days."
    except ValueError as error:
        yield "wait", str(error) if step.time else "Say how long to wait, such as 15m, 6h or 2d."


def _as_json(value: object) -> str:
    """Leaves a NUL as itself, where JSON would escape it, so that the check for NULs finds it."""
    text = json.dumps(value, ensure_ascii=False, allow_nan=False)
    return text.replace("\\\\", "//").replace("\\u0000", "\0")
