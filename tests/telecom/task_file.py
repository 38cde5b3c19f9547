"""Reads a file that has one task on each line, as a JSON object."""

from pydantic import TypeAdapter, ValidationError

from support.errors import Refused
from tests.telecom.world import COMPLAINTS, FIXED, HANDED_OFF, Task, faults

_TASK = TypeAdapter(Task)


def read_tasks(path):
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise Refused(f"{path} cannot be read: {error}") from None
    return [_task(line, f"{path}, line {number}") for number, line in enumerate(lines, 1) if line.strip()]


def _task(line, place):
    try:
        task = _TASK.validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        raise Refused(": ".join([place, *map(str, first["loc"]), first["msg"]])) from None
    for kind, names, known in (
        ("complaint", [task.complaint], COMPLAINTS),
        ("fault", task.faults, faults()),
        ("ending", [task.ends], [FIXED, HANDED_OFF]),
    ):
        if unknown := [name for name in names if name not in known]:
            raise Refused(f"{place}: no {kind} is called {unknown[0]}. Choose from {', '.join(known)}.")
    return task
