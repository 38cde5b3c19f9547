"""Reads and writes a runbook's file."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from pydantic import Field

from agents.folders.documents import json_value, read_fields
from runbooks.actions import find_runbook, save_runbook
from runbooks.authoring import read_steps, write_steps
from runbooks.models import Runbook
from runbooks.validation import BadSteps
from support.errors import Refused
from support.file_errors import BadFile, ErrorReport, Place
from support.models import Product
from support.rows import Row
from support.schemas import Flag, Schema, Text

SUFFIXES = (".yaml", ".yml", ".json")


class RunbookFields(Schema):
    key: Text = Field(min_length=1, description="A runbook needs a key.")
    title: Text = Field(min_length=1, description="A runbook needs a title.")
    enabled: Flag = None
    steps: Any = None  # The editor shares their reader, in `runbooks.authoring`.


def save_runbooks(paths: Iterable[Path], product: Product, report: ErrorReport) -> int:
    """Returns the number of runbooks in the folder."""
    seen: dict[str, Path] = {}
    for path in paths:
        with report.collect():
            if path.suffix.lower() not in SUFFIXES:
                raise BadFile(Place(path), f"A runbook's file must end in one of {', '.join(SUFFIXES)}.")
            row = read_fields(path)
            fields = RunbookFields.read(row, report)
            key = fields.key = " ".join(fields.key.split())
            if (first := seen.setdefault(key.casefold(), path)) != path:
                raise BadFile(row.place_of("key"), f"The key “{key}” is also used in {first}.")
            _save(fields, row, product, report)
    return len(seen)


def _save(fields: RunbookFields, row: Row, product: Product, report: ErrorReport) -> None:
    stored, steps = find_runbook(product, fields.key), fields.steps or []
    enabled = (not stored or stored.enabled) if fields.enabled is None else fields.enabled
    if isinstance(steps, list):
        steps = [_tidied(step) if isinstance(step, Row) else step for step in steps]
    try:
        save_runbook(
            product=product, key=fields.key, title=fields.title, steps=read_steps(steps), enabled=enabled
        )
    except BadSteps as refusal:
        for error in refusal.errors:
            step = None if error.place is None else steps[error.place]
            place = step.place_of(error.field) if isinstance(step, Row) else row.place_of("steps")
            report.add(place, str(error))
    except Refused as refusal:
        raise BadFile(row.place, str(refusal)) from refusal


def _tidied(step: Row) -> Row:
    step = step.tidied()
    for name in step.keys() & {"arguments", "schema"}:
        step[name] = json_value(step, name)
    return step


def runbook_fields(runbook: Runbook) -> dict[str, Any]:
    steps = write_steps(runbook.versions.latest("number").flow.steps)
    return {"key": runbook.key, "title": runbook.title, "enabled": runbook.enabled, "steps": steps}
