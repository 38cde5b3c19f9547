"""Finds and reads a folder's files. Text stays as written, but parts bound for a tool keep JSON's types."""

import json
import math
import re
from pathlib import Path
from typing import Any

from support import files, limits
from support.errors import Refused
from support.file_errors import BadFile, Place, refused_at
from support.folders import children_of
from support.rows import Row

PRODUCT_FILE = ("product.yaml", "product.yml")
ARTICLES = "articles"
RUNBOOKS = "runbooks"
LOGO_FILE = ("logo.png", "logo.jpg", "logo.jpeg", "logo.gif", "logo.webp")
SIMULATIONS_FILE = ("simulations.yaml", "simulations.yml")
TRANSLATIONS_FILE = ("translations.yaml", "translations.yml")
SIMULATIONS_CHARACTERS = 500_000

LITERAL = re.compile(r"-?(0|[1-9]\d{0,99})(\.\d+)?(e[-+]?\d+)?|true|false", re.IGNORECASE | re.ASCII)
PLACEHOLDER = re.compile(
    r"(account|arguments|customer|ticket|results|steps|chosen)\.[\w.-]+|item(\.[\w.-]+)?|today"
)


class Literal(str):
    """An unquoted number or boolean, which is text as an id or a title and a JSON value as an argument."""


def find(folder: Path, *names: str) -> Path | None:
    """Returns the folder's entry that has one of these names, in any letter case."""
    found = [path for path in children_of(folder) if path.name.lower() in names]
    if len(found) > 1:
        raise BadFile(Place(folder), f"Both {found[0].name} and {found[1].name} are here. Keep one.")
    return found[0] if found else None


def read_fields(path: Path) -> Row:
    if path.suffix.lower() == ".json":
        parsed = files.parse_json(files.read_text(path), path, _scalar)
        return files.as_fields(parsed, path, "one JSON object")
    return files.as_fields(read_yaml(path), path)


def read_yaml(path: Path) -> Any:
    return parse_yaml(files.read_text(path), path)


def parse_yaml(text: str, path: Path) -> Any:
    return files.parse_yaml(text, path, _scalar)


def read_simulations_text(path: Path) -> str:
    """The text must fit in Admin's form, where it can be edited."""
    text = files.read_text(path).replace("\r\n", "\n")
    if len(text) > SIMULATIONS_CHARACTERS:
        raise BadFile(Place(path), f"The file is over the limit of {SIMULATIONS_CHARACTERS:,} characters.")
    return text


def json_value(row: Row, name: str) -> Any:
    with refused_at(row.place_of(name)):
        return as_json(row.get(name), name)


def as_json(value: Any, name: str) -> Any:
    if isinstance(value, list):
        return [as_json(item, name) for item in value]
    if isinstance(value, dict):
        alone = len(value) == 1  # Among other fields, "item" and "today" are ordinary names.
        nulls = [key for key in value if value[key] is None and (alone or "." in key)]
        if unquoted := [key for key in nulls if PLACEHOLDER.fullmatch(key)]:
            raise Refused(f'Put quotes around the placeholder: "{{{unquoted[0]}}}".')
        return {as_json(key, name): as_json(item, name) for key, item in value.items()}
    if isinstance(value, Literal):
        value = json.loads(value.lower())
    if isinstance(value, float) and not math.isfinite(value):
        raise Refused(f"{name} has a number that JSON cannot hold.")
    if isinstance(value, str) and limits.UNSTORABLE.search(value):
        raise Refused(f"{name} contains a NUL or an invalid Unicode character.")
    return value


def _scalar(written: str) -> str | None:
    if written in ("", "~", "null"):
        return None
    return Literal(written) if LITERAL.fullmatch(written) else written
