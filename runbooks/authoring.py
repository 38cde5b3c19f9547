"""Reads and writes steps in the form that authors use. docs/runbooks.md describes the form."""

from collections.abc import Callable
from difflib import get_close_matches
from typing import Any

from pydantic import ValidationError

from runbooks.steps import END, KINDS, Answer, Ask, Step
from runbooks.validation import BadSteps, StepError
from support.decoding import unix_lines
from support.rows import QUOTE_TEXT

FIELDS = (
    *("id", *KINDS, "each", "arguments", "answers", "accept_earlier_answer"),
    *("choose_from", "schema", "then", "else", "help"),
)


class _Unreadable(Exception):
    def __init__(self, field: str, cause: str) -> None:
        self.field, self.cause = field, cause


def read_steps(rows: list[dict[str, Any]]) -> list[Step]:
    """Raises BadSteps for rows of the wrong shape. Whether the steps make a runbook is checked on saving."""
    if not isinstance(rows, list):
        raise BadSteps([StepError("steps must be a list. In YAML, start each step with “- id:”.")])
    steps, errors = [], []
    for place, row in enumerate(rows):
        step_id = ""
        try:
            if not isinstance(row, dict):
                raise _Unreadable("", "A step must be a set of fields, such as id and say.")
            step_id = _text("id", row.get("id"))
            steps.append(_step(row))
        except _Unreadable as error:
            errors.append(StepError(error.cause, place, step_id, error.field))
    if errors:
        raise BadSteps(errors)
    return steps


def write_steps(steps: list[Step]) -> list[dict[str, Any]]:
    return [_row(step) for step in steps]


def _row(step: Step) -> dict[str, Any]:
    row = step.model_dump(by_alias=True, exclude_defaults=True)
    if isinstance(step, Ask) and step.answers:
        branches = {answer.label: answer.then for answer in step.answers}
        row["answers"] = branches if any(branches.values()) else step.labels
    return {name: row[name] for name in FIELDS if name in row}


def _step(row: dict[str, Any]) -> Step:
    for name in row:
        if name not in FIELDS:
            meant = get_close_matches(str(name), FIELDS, n=1)
            hint = f"Did you mean “{meant[0]}”?" if meant else f"The fields are {', '.join(FIELDS)}."
            raise _Unreadable(name, f"“{name}” is not a field. {hint}")
    kinds = [kind for kind in KINDS if kind in row]
    kinds = [kind for kind in kinds if _text(kind, row[kind])] or kinds
    if len(kinds) != 1:
        has = " and ".join(kinds) or "none"
        raise _Unreadable("", f"A step needs exactly one of {', '.join(KINDS)}; this has {has}.")
    kind = kinds[0]
    values = {name: value for name in row if (value := _READERS.get(name, _text)(name, row[name]))}
    try:
        return KINDS[kind].model_validate({"id": "", kind: ""} | values)
    except ValidationError as refusal:
        error = refusal.errors()[0]
        field = str(error["loc"][0])
        raise _Unreadable(field, f"{'.'.join(map(str, error['loc']))}: {error['msg']}.") from None


def _fields(field: str, written: Any) -> dict[str, Any]:
    if not isinstance(written, dict | None):
        raise _Unreadable(field, f"{field} must be a set of “name: value” fields.")
    return written or {}


def _answers(field: str, written: Any) -> list[Answer]:
    if isinstance(written, dict):
        pairs = list(written.items())
    elif isinstance(written, list | None):
        pairs = [(label, "") for label in written or []]
    else:
        raise _Unreadable("answers", "answers must be like [yes, no] or {yes: a_step, no: end}.")
    if any(isinstance(label, dict) for label, _ in pairs):
        raise _Unreadable("answers", "Write answers that name a step as “yes: a_step”, with no dash ahead.")
    return [Answer(label=_text("answers", label), then=_target("answers", then)) for label, then in pairs]


def _target(field: str, written: Any) -> str:
    target = _text(field, written)
    return END if target.lower() == END else target


def _flag(field: str, written: Any) -> bool:
    word = _text(field, written).lower()
    if word not in ("true", "yes", "false", "no", ""):
        raise _Unreadable(field, f"{field} must be true or false.")
    return word in ("true", "yes")


def _text(field: str, written: Any) -> str:
    if isinstance(written, dict | list):
        raise _Unreadable(field, f"{field} has a list or fields where text belongs. {QUOTE_TEXT}")
    if isinstance(written, bool):  # what most YAML readers make of an unquoted yes or no
        return "yes" if written else "no"
    return "" if written is None else unix_lines(str(written)).strip()


_READERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("arguments", "choose_from", "schema"), _fields),
    **dict.fromkeys(("then", "else"), _target),
    **{"answers": _answers, "accept_earlier_answer": _flag},
}
