"""The fields at the top of a Markdown file, as this desk and the makers of docs sites write them."""

import re
import tomllib
from pathlib import Path
from typing import Any

from knowledge.models.edits import DUMPED
from knowledge.readers import columns, hiding
from knowledge.readers.columns import FIELDS
from support import files
from support.file_errors import BadFile, ErrorReport, Place
from support.rows import Row

YAML = re.compile(r"(\s*^---[ \t]*\n.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
TOML = re.compile(r"\s*^\+\+\+[ \t]*\n(.*?)^\+\+\+[ \t]*$", re.DOTALL | re.MULTILINE)
JSON = re.compile(r'(\{[ \t]*\n\s*"\w+":.*?^\})[ \t]*\n(?=\s*\S)', re.DOTALL | re.MULTILINE)
BROKEN = re.compile(rf"(?i:\s*(\+\+\+|[-–—]+[ \t]*\n\s*[\w -]+:))|\s*({'|'.join(FIELDS)}|draft|internal):")
LEADING_COMMENT = re.compile(r"\A\s*<!--(?:(?!-->).)*+-->(?=\s*(---|\+\+\+))", re.DOTALL)

OTHER_NAMES = {
    "source_url": ("canonical_url", "canonicalurl", "canonical", "url", "permalink"),
    "locale": ("lang", "language"),
}
FIELD_SETS = (*columns.FIELD_SETS, "params", "extra")
# These hide a part of the page, such as its table of contents.
ABOUT_THE_THEME = re.compile(r"hide(?!_?from)|show_?(in|on)|(sidebar|nav|toc|menu)")


def split(text: str, path: Path) -> tuple[Row | None, str]:
    """The front matter, if there is any, and the text below it."""
    text = LEADING_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    if front := YAML.match(text) or JSON.match(text):
        return files.as_fields(files.parse_yaml(front[1], path), path), text[front.end() :]
    if front := TOML.match(text):
        try:
            return _as_row(tomllib.loads(front[1]), Place(path, 1)).tidied(), text[front.end() :]
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise BadFile(Place(path, 1), f"The front matter is not valid TOML: {error}.") from error
    if BROKEN.match(text):
        cause = "Front matter must be YAML between two lines of ---, or TOML between two lines of +++."
        raise BadFile(Place(path, 1), cause)
    return None, text


def as_fields(front: Row, report: ErrorReport) -> Row:
    row = Row(front.place)
    for name in front:
        place = front.place_of(name)
        if _read_hiding(front, name, row):
            continue
        if name in (*FIELDS, DUMPED):
            is_list = name == "category" and isinstance(front[name], list)
            row.put(name, next(iter(front.texts(name)), "") if is_list else front[name], place.line)
        elif misspelling := columns.misspelling_in([name, *front], ["", *front]):
            raise BadFile(place, misspelling)
        elif not _read_other_name(front, name, row):
            report.warn(place, f"“{name}” is not a field of an article, and is ignored.")
    return row


def _read_hiding(front: Row, name: str, row: Row) -> bool:
    """Whether the field says who may see the article. One that cannot be read stops the file."""
    value = front[name]
    if name in FIELD_SETS and isinstance(value, Row):
        inner = value.tidied()
        return any([_read_hiding(inner, each, row) for each in inner])  # noqa: C419 (Each must be read.)
    (use,) = columns.guess([name])
    if (name == "hide" and value is True) or (name == "password" and value):
        hiding.hide(row, "audience", "staff")
    elif (name, value) == ("status", "deprecated"):  # Material for MkDocs shows this and “new” as badges.
        hiding.hide(row, "status", "outdated")
    elif (name, value) == ("status", "new") or (use == "published" and re.search(r"\d{4}", str(value))):
        return True
    elif use in (*hiding.VALUES, *hiding.SWITCHES, hiding.SEGMENT):
        if asked := hiding.hiding_of(front, name, use):
            hiding.hide(row, *asked)
    elif value and columns.is_about_readers(name) and not ABOUT_THE_THEME.match(name):
        if not front.text("audience"):
            cause = f"“{name}” may limit who sees this. Add “audience: staff” or “audience: public”."
            raise BadFile(front.place_of(name), cause)
        return False
    else:
        return False
    return True


def _read_other_name(front: Row, name: str, row: Row) -> bool:
    for field, names in OTHER_NAMES.items():
        fits = isinstance(front[name], str) and (field == "locale" or front[name].startswith("http"))
        if name in names and fits and field not in front and field not in row:
            row.put(field, front[name], front.lines[name])
            return True
    return False


def _as_row(value: Any, place: Place) -> Any:
    if isinstance(value, list):
        return [_as_row(item, place) for item in value]
    if not isinstance(value, dict):
        return value if isinstance(value, bool | int) else str(value)
    row = Row(place)
    for name, inner in value.items():
        row.put(name, _as_row(inner, place))
    return row
