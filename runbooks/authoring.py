"""Reads and writes steps in the form that authors use. docs/runbooks.md describes the form."""

from difflib import get_close_matches
from typing import Any

from runbooks.engine import END, Answer, Step
from runbooks.validation import BadSteps, StepError
from support.decoding import unix_lines
from support.rows import QUOTE_TEXT

KINDS = ("ask", "say", "tool")
FIELDS = ("id", *KINDS, "arguments", "answers", "accept_earlier_answer", "then", "help")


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
            steps.append(_step(step_id, row))
        except _Unreadable as error:
            errors.append(StepError(error.cause, place, step_id, error.field))
    if errors:
        raise BadSteps(errors)
    return steps


def write_steps(steps: list[Step]) -> list[dict[str, Any]]:
    return [_row(step) for step in steps]


def _row(step: Step) -> dict[str, Any]:
    branches = {answer.label: answer.then for answer in step.answers}
    row = {
        "id": step.id,
        step.kind: step.tool or step.text,
        "arguments": step.arguments,
        "answers": branches if any(branches.values()) else step.labels,
        "accept_earlier_answer": step.accept_earlier_answer,
        "then": step.then,
        "help": step.help,
    }
    return {name: value for name, value in row.items() if value}


def _step(step_id: str, row: dict[str, Any]) -> Step:
    for name in row:
        if name not in FIELDS:
            meant = get_close_matches(str(name), FIELDS, n=1)
            hint = f"Did you mean “{meant[0]}”?" if meant else f"The fields are {', '.join(FIELDS)}."
            raise _Unreadable(name, f"“{name}” is not a field. {hint}")
    kinds = [kind for kind in KINDS if kind in row]
    kinds = [kind for kind in kinds if _text(kind, row[kind])] or kinds
    if len(kinds) != 1:
        has = " and ".join(kinds) or "none"
        raise _Unreadable("", f"A step needs exactly one of ask, say and tool; this has {has}.")
    kind, arguments = kinds[0], row.get("arguments")
    if not isinstance(arguments, dict | None):
        raise _Unreadable("arguments", "arguments must be a set of “name: value” fields.")
    return Step.model_validate(
        {
            "id": step_id,
            "kind": kind,
            "tool" if kind == "tool" else "text": _text(kind, row[kind]),
            "arguments": arguments or {},
            "answers": _answers(row.get("answers")),
            "accept_earlier_answer": _flag("accept_earlier_answer", row.get("accept_earlier_answer")),
            "then": _target("then", row.get("then")),
            "help": _text("help", row.get("help")),
        }
    )


def _answers(written: Any) -> list[Answer]:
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
