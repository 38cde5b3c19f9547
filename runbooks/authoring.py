"""Reads and writes steps in the form that authors use. docs/runbooks.md describes the form."""

from collections.abc import Callable
from typing import Any

from policies.vocabulary import did_you_mean
from runbooks.errors import BadSteps, StepError
from runbooks.steps import END, KINDS, Answer, Ask, Options, Step
from support.decoding import unix_lines
from support.rows import QUOTE_TEXT

FIELDS = (
    *("id", *KINDS, "each", "arguments", "answers", "accept_earlier_answer"),
    *("choose_from", "schema", "then", "else", "help"),
)
_ALL_FIELDS = ", ".join(FIELDS)
_ELSEWHERE = {
    "answers": "Only an ask step has answers.",
    "accept_earlier_answer": "Only an ask step can accept an earlier answer.",
    "choose_from": "Only a collect step has a list to choose from.",
    "schema": "Only a collect step has a schema.",
    "arguments": "Only a tool step has arguments.",
    "each": "Only a tool step has “each”.",
    "else": "Only an if step has “else”.",
}


class _Unreadable(Exception):
    pass


def read_steps(rows: list[dict[str, Any]]) -> list[Step]:
    """Raises BadSteps for rows of the wrong shape. Whether the steps make a runbook is checked on saving."""
    steps, errors = read_what_can_be(rows)
    if errors:
        raise BadSteps(errors)
    return steps


def read_what_can_be(rows: list[dict[str, Any]]) -> tuple[list[Step], list[StepError]]:
    """Returns a step for each row that has one kind, and an error for all that it had to leave out."""
    if not isinstance(rows, list):
        return [], [StepError("steps must be a list. In YAML, start each step with “- id:”.")]
    steps, errors = [], []
    for place, row in enumerate(rows):
        if not isinstance(row, dict):
            errors.append(StepError("A step must be a set of fields, such as id and say.", place))
            continue
        step, causes = _step(row)
        step_id = "" if isinstance(row.get("id"), dict | list) else _text("id", row.get("id"))
        steps += [step] if step else []
        errors += [StepError(cause, place, step_id, field) for field, cause in causes]
    return steps, errors


def subject_of(step: Step) -> str:
    """What the author wrote after the step's kind, such as its text, its tool or its condition."""
    return step.model_dump(by_alias=True)[step.kind]


def write_steps(steps: list[Step]) -> list[dict[str, Any]]:
    return [_row(step) for step in steps]


def _row(step: Step) -> dict[str, Any]:
    row = step.model_dump(by_alias=True, exclude_defaults=True)
    if isinstance(step, Ask) and step.answers:
        branches = {answer.label: answer.then for answer in step.answers}
        row["answers"] = branches if any(branches.values()) else step.labels
    return {name: row[name] for name in FIELDS if name in row}


def _step(row: dict[str, Any]) -> tuple[Step | None, list[tuple[str, str]]]:
    """Leaves out each field that cannot be read, and says why."""
    causes, values = [], {}
    for name, written in row.items():
        try:
            if name not in FIELDS:
                raise _Unreadable(_unknown(str(name)))
            if value := _READERS.get(name, _text)(name, written):
                values[name] = value
        except _Unreadable as error:
            causes.append((name, str(error)))
    kinds = [kind for kind in KINDS if kind in values] or [kind for kind in KINDS if kind in row]
    if len(kinds) != 1:
        has = " and ".join(kinds) or "none"
        return None, causes or [("", f"A step needs exactly one of {', '.join(KINDS)}; this has {has}.")]
    model = KINDS[kinds[0]]
    own = {field.alias or name for name, field in model.model_fields.items()}
    causes += [(name, _ELSEWHERE[name]) for name in values if name not in own]
    return model.model_validate({"id": "", kinds[0]: ""} | values, extra="ignore"), causes


def _unknown(name: str) -> str:
    if name == "team":
        return "There are no teams to hand off to. Leave “team” out, and the ticket joins the staff's queue."
    return f"“{name}” is not a field.{did_you_mean(name, FIELDS) or f' The fields are {_ALL_FIELDS}.'}"


def _fields(field: str, written: Any) -> dict[str, Any]:
    if not isinstance(written, dict | None):
        raise _Unreadable(f"{field} must be a set of “name: value” fields.")
    return {str(name): value for name, value in (written or {}).items()}


def _options(field: str, written: Any) -> Options | None:
    if not isinstance(written, dict | None):
        raise _Unreadable("choose_from must be like {list: steps.lines, label: phone_number}.")
    parts = {str(name).strip().lower(): _text(name, text) for name, text in (written or {}).items()}
    if unknown := sorted(parts.keys() - {"list", "label", "value"}):
        raise _Unreadable(f"choose_from has a list, a label and a value, and no “{unknown[0]}”.")
    given = {name: text for name, text in parts.items() if text}
    return Options.model_validate({"list": ""} | given) if given else None


def _key(field: str, written: Any) -> str:
    return " ".join(_text(field, written).split())


def _answers(field: str, written: Any) -> list[Answer]:
    if isinstance(written, dict):
        pairs = list(written.items())
    elif isinstance(written, list | None):
        pairs = [(label, "") for label in written or []]
    else:
        raise _Unreadable("answers must be like [yes, no] or {yes: a_step, no: end}.")
    if any(isinstance(label, dict) for label, _ in pairs):
        raise _Unreadable("Write answers that name a step as “yes: a_step”, with no dash ahead.")
    return [Answer(label=_text("answers", label), then=_target("answers", then)) for label, then in pairs]


def _target(field: str, written: Any) -> str:
    target = _text(field, written)
    return END if target.lower() == END else target


def _flag(field: str, written: Any) -> bool:
    word = _text(field, written).lower()
    if word not in ("true", "yes", "false", "no", ""):
        raise _Unreadable(f"{field} must be true or false.")
    return word in ("true", "yes")


def _text(field: str, written: Any) -> str:
    if isinstance(written, dict | list):
        raise _Unreadable(f"{field} has a list or fields where text belongs. {QUOTE_TEXT}")
    if isinstance(written, bool):  # what most YAML readers make of an unquoted yes or no
        return "yes" if written else "no"
    return "" if written is None else unix_lines(str(written)).strip()


_READERS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("arguments", "schema"), _fields),
    **dict.fromkeys(("then", "else"), _target),
    **{"answers": _answers, "accept_earlier_answer": _flag, "choose_from": _options, "call": _key},
}
