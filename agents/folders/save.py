import json
from typing import Any

from django.db import models

from support.rows import Row

CHANGE_REASON = "Loaded from a product folder"


def save_if_changed(instance: models.Model, row: Row, **values: Any) -> None:
    """Writes only a real change, so that the history holds nothing else."""

    def state() -> str:  # It is compared as JSON, because in Python True equals 1.
        return json.dumps([getattr(instance, name) for name in values], sort_keys=True)

    before = state()
    for name, value in values.items():
        setattr(instance, name, value)
    with row.validating():
        instance.full_clean()
    if instance.pk is None or before != state():
        instance._change_reason = CHANGE_REASON  # type: ignore[attr-defined]
        instance.save()
