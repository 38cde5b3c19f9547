"""A runbook's file, in both directions."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from agents.folders.documents import flag, json_value, read_fields
from runbooks.actions import find_runbook, save_runbook
from runbooks.authoring import read_steps, write_steps
from runbooks.errors import BadSteps
from runbooks.models import Runbook
from support.errors import Refused
from support.file_errors import BadFile, ErrorReport, Place
from support.models import Product
from support.rows import Row

FIELDS = ("key", "title", "enabled", "steps")
SUFFIXES = (".yaml", ".yml", ".json")


def save_runbooks(paths: Iterable[Path], product: Product, report: ErrorReport) -> int:
    """Returns how many the folder has."""
    seen: dict[str, Path] = {}
    for path in paths:
        with report.collect():
            if path.suffix.lower() not in SUFFIXES:
                raise BadFile(Place(path), f"A runbook's file must end in one of {', '.join(SUFFIXES)}.")
            row = read_fields(path)
            row.allow_only(FIELDS, report)
            for name in ("key", "title"):
                if not row.text(name).strip():
                    raise BadFile(row.place_of(name), f"A runbook needs a {name}.")
            key = " ".join(row.text("key").split())
            if (first := seen.setdefault(key.casefold(), path)) != path:
                raise BadFile(row.place_of("key"), f"The key “{key}” is also used in {first}.")
            _save(row, key, product, report)
    return len(seen)


def _save(row: Row, key: str, product: Product, report: ErrorReport) -> None:
    stored = find_runbook(product, key)
    enabled = flag(row, "enabled", default=stored.enabled if stored else True)
    title, steps = row.text("title"), row.get("steps") or []
    if isinstance(steps, list):
        steps = [_tidied(step) if isinstance(step, Row) else step for step in steps]
    try:
        save_runbook(product=product, key=key, title=title, steps=read_steps(steps), enabled=enabled)
    except BadSteps as refusal:
        for error in refusal.errors:
            step = None if error.place is None else steps[error.place]
            place = step.place_of(error.field) if isinstance(step, Row) else row.place_of("steps")
            report.add(place, str(error))
    except Refused as refusal:
        raise BadFile(row.place, str(refusal)) from refusal


def _tidied(step: Row) -> Row:
    step = step.tidied()
    if "arguments" in step:
        step["arguments"] = json_value(step, "arguments")
    return step


def runbook_fields(runbook: Runbook) -> dict[str, Any]:
    steps = write_steps(runbook.versions.latest("number").flow.steps)
    return {"key": runbook.key, "title": runbook.title, "enabled": runbook.enabled, "steps": steps}
