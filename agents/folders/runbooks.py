"""Reads and writes a runbook's file."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from agents.folders.documents import RUNBOOKS, json_value, read_fields
from runbooks.actions import find_runbook, save_runbook
from runbooks.authoring import read_what_can_be, write_steps
from runbooks.catalogue import Catalogue
from runbooks.errors import BadSteps, StepError
from runbooks.models import Runbook
from runbooks.steps import Step
from runbooks.validation.warnings import all_warnings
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


@dataclass(frozen=True)
class _File:
    row: Row
    fields: RunbookFields
    steps: list[Step]
    errors: list[StepError]  # These say what had to be left out of the steps.


def save_runbooks(paths: Iterable[Path], product: Product, report: ErrorReport) -> int:
    """Reads every file before it saves any, because they may call each other. Returns their number."""
    files: dict[str, _File] = {}
    for path in paths:
        with report.collect():
            file = _read(path, report)
            key = file.fields.key
            if (first := files.setdefault(key.casefold(), file)) is not file:
                raise BadFile(
                    file.row.place_of("key"), f"The key “{key}” is also used in {first.row.place.file}."
                )
    product.lock()
    catalogue = Catalogue.of(product.pk).with_edits({file.fields.key: file.steps for file in files.values()})
    for file in files.values():
        with report.collect():
            _save(file, product, catalogue, report)
    places = {name: file.row.place for name, file in files.items()}
    for warning, key in all_warnings(Catalogue.of(product.pk)).items():
        report.warn(places.get(key.casefold(), Place(Path(RUNBOOKS))), warning)
    return len(files)


def _read(path: Path, report: ErrorReport) -> _File:
    if path.suffix.lower() not in SUFFIXES:
        raise BadFile(Place(path), f"A runbook's file must end in one of {', '.join(SUFFIXES)}.")
    row = read_fields(path)
    fields = RunbookFields.read(row, report)
    fields.key = " ".join(fields.key.split())
    if isinstance(fields.steps, list):
        fields.steps = [_tidied(step) if isinstance(step, Row) else step for step in fields.steps]
    return _File(row, fields, *read_what_can_be(fields.steps or []))


def _save(file: _File, product: Product, catalogue: Catalogue, report: ErrorReport) -> None:
    fields, row = file.fields, file.row
    stored = find_runbook(product, fields.key)
    enabled = (not stored or stored.enabled) if fields.enabled is None else fields.enabled
    try:
        if file.errors:
            raise BadSteps(file.errors)
        save_runbook(
            product=product,
            key=fields.key,
            title=fields.title,
            steps=file.steps,
            enabled=enabled,
            catalogue=catalogue,
        )
    except BadSteps as refusal:
        for error in refusal.errors:
            step = None if error.place is None else fields.steps[error.place]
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
