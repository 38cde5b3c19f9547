"""Writes a table as JSON Lines, and reads it back.

dumpdata and loaddata cut times to milliseconds, which breaks the signatures in our Message-IDs,
and they save rows one by one, with signals.
"""

import gzip
import json
import zlib
from base64 import b64encode
from itertools import islice
from pathlib import Path
from typing import Any

from django.apps import apps as installed_apps
from django.apps.registry import Apps
from django.core.exceptions import ValidationError
from django.db import DataError, IntegrityError, connection
from django.db.models import Model
from pydantic import BaseModel

from support.errors import Refused

BATCH = 200


class TableSize(BaseModel):
    rows: int
    last_id: int | None  # It counts deleted rows, so an erased customer's id is never reused.


def by_name(apps: Apps = installed_apps) -> dict[str, type[Model]]:
    return {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}


def dump(model: type[Model], folder: Path) -> TableSize:
    names, count = [field.attname for field in model._meta.concrete_fields], 0
    with gzip.open(_path(model, folder), "wt", encoding="ascii", compresslevel=3) as file:
        for row in model._base_manager.order_by("pk").values(*names).iterator(BATCH):
            file.write(json.dumps(row, default=_as_text) + "\n")
            count += 1
    return TableSize(rows=count, last_id=_last_id(model))


def replace(model: type[Model], folder: Path, size: TableSize) -> None:
    """Uses plain SQL, so that no save(), default or signal alters a row. Foreign keys wait for the commit."""
    path, fields, quote = _path(model, folder), model._meta.concrete_fields, connection.ops.quote_name
    table, columns = quote(model._meta.db_table), ", ".join(quote(str(field.column)) for field in fields)
    insert = f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"

    def values(line: str) -> list[Any]:
        row = json.loads(line)
        return [field.get_db_prep_save(field.to_python(row[field.attname]), connection) for field in fields]

    try:
        with gzip.open(path, "rt", encoding="ascii") as file, connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {table}")  # the rows that migrations seed
            while batch := [values(line) for line in islice(file, BATCH)]:
                cursor.executemany(insert, batch)
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, ValidationError) as error:
        raise Refused(f"{path} is damaged: {error}") from error
    except (DataError, IntegrityError) as error:
        raise Refused(f"The database does not take a row of {path}: {error}") from error
    if (count := model._base_manager.count()) != size.rows:
        raise Refused(f"{path} has {count:,} rows, and should have {size.rows:,}.")
    if size.last_id:
        _set_last_id(model, size.last_id)


def _path(model: type[Model], folder: Path) -> Path:
    return folder / "tables" / f"{model._meta.db_table}.jsonl.gz"


def _as_text(value: object) -> str:
    """Writes a value in the form that its field's to_python() reads."""
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _last_id(model: type[Model]) -> int | None:
    table, key = model._meta.db_table, model._meta.pk.column
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", [table, key])
        return cursor.fetchone()[0]


def _set_last_id(model: type[Model], last_id: int) -> None:
    table, key = model._meta.db_table, model._meta.pk.column
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last_id])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [table, key, last_id])
