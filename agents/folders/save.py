import json
from typing import Any

from django.db import models

from support.file_errors import BadFile, ErrorReport
from support.rows import Row

CHANGE_REASON = "Loaded from a product folder"


def save_if_changed(instance: models.Model, row: Row, **values: Any) -> None:
    """Writes only a real change, so that the history holds nothing else."""

    def state() -> str:  # It is compared as JSON, because in Python True equals 1.
        return json.dumps([instance.serializable_value(name) for name in values], sort_keys=True)

    before = state()
    for name, value in values.items():
        setattr(instance, name, value)
    with row.validating():
        instance.full_clean()
    if instance.pk is None or before != state():
        instance._change_reason = CHANGE_REASON  # type: ignore[attr-defined]
        instance.save()


def by_key(listed: list[Row], report: ErrorReport) -> dict[str, Row]:
    """Returns the tidied rows, and reports each whose key an earlier one has."""
    rows: dict[str, Row] = {}
    for item in listed:
        with report.collect():
            row = item.tidied()
            key = row.text("key").strip()
            if (first := rows.setdefault(key, row)) is not row:
                raise BadFile(row.place_of("key"), f"The key “{key}” is also used at {first.place}.")
    return rows
