"""Files with an article on each row: finds the header, and gives each cell to its field."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from openpyxl.utils import get_column_letter

from knowledge.readers import columns
from knowledge.readers.columns import FIELDS, IGNORED
from knowledge.readers.html import html_to_markdown
from knowledge.readers.sheets import MOST_COLUMNS, MOST_ROWS, TOO_LONG, Line, Sheet, Unreadable
from support import files
from support.problems import BadFile, Place, Problems
from support.rows import Row

HEADER_WITHIN = 30  # rows that are not empty
HTML = re.compile(
    r"\s*<(p|div|h[1-6]|ul|ol|table|section|span|strong|b|blockquote|pre)[\s>].*</\w+>", re.S | re.I
)
SLIPPED = "This row has more cells than the header. Put quotes around text that has a separator in it."
JSON_LIST = re.compile(r"\s*\[\s*\{")
ROW_NUMBER = re.compile(r"\d{0,5}")


@dataclass
class Layout:
    """How one table was read, for an admin to see and correct."""

    names: list[str]
    uses: list[str]
    samples: list[str] = field(default_factory=list)
    has_header: bool | None = None  # None in JSON, where every value has a name
    is_chosen: bool = False


Layouts = dict[str, Layout]  # by file name and sheet


def label_of(place: Place) -> str:
    return str(Place(Path(place.file.name), sheet=place.sheet))


def read_sheets(sheets: Sequence[Sheet], problems: Problems, layouts: Layouts) -> Iterator[Row]:
    has_articles = any(_known_header(sheet) for sheet in sheets)
    for sheet in sheets:
        chosen = _chosen(layouts, sheet.place)
        header = None if chosen and not chosen.has_header else _known_header(sheet) or _likely_header(sheet)
        start = sheet.lines.index(header) if header else 0
        names = _names(header.cells if header else [], max(len(line.cells) for line in sheet.lines))
        # A printed list repeats its header on each page.
        lines = [line for line in sheet.lines[start:] if not header or line.cells != header.cells]
        rows = [_named(line, names) for line in lines]
        layout = layouts[label_of(sheet.place)] = _layout(names, rows, chosen, has_header=bool(header))

        if has_articles and not (chosen or _known_header(sheet)):
            layout.uses = [IGNORED] * len(names)
            cause = f"“{sheet.place.sheet}” has no title and body columns, and is skipped."
            problems.warn(sheet.place, cause)
        elif any(layout.uses) or not chosen:
            with problems.collect():
                _check(layout, sheet.lines[start].place, problems)
                for above in sheet.lines[:start]:
                    if _filled(above) > 1:
                        problems.warn(above.place, "What stands above the header is skipped.")
                for line, row in zip(lines, rows, strict=True):
                    with problems.collect():
                        if header and not sheet.place.sheet and any(line.cells[len(header.cells) :]):
                            raise BadFile(line.place, SLIPPED)
                        yield _as_fields(row, layout, problems)


def read_json_lines(path: Path, problems: Problems, layouts: Layouts) -> Iterator[Row]:
    text = files.read_text(path)
    if JSON_LIST.match(text):
        return _read_list(text, path, problems, layouts)
    return _read_objects(files.parse_json_lines(text, path, problems), problems, layouts)


def read_json(path: Path, problems: Problems, layouts: Layouts) -> Iterator[Row]:
    return _read_list(files.read_text(path), path, problems, layouts)


def _read_list(text: str, path: Path, problems: Problems, layouts: Layouts) -> Iterator[Row]:
    """A list of articles: bare, or wrapped as Zendesk's and Intercom's APIs give it."""
    listed = files.parse_json(text, path)
    if isinstance(listed, Row):
        listed = listed.get("articles", listed.get("data", [listed]))
    if not isinstance(listed, list) or not all(isinstance(item, Row) for item in listed):
        raise BadFile(Place(path, 1), 'Expected a list of objects, such as [{"title": "…", "body": "…"}].')
    return _read_objects(iter(listed), problems, layouts)


def _read_objects(objects: Iterator[Row], problems: Problems, layouts: Layouts) -> Iterator[Row]:
    rows: list[Row] = []
    for row in objects:
        if len(rows) == MOST_ROWS:
            raise BadFile(row.place, TOO_LONG)
        with problems.collect():
            rows.append(row.tidied())
    if rows := [row for row in rows if row]:
        place = rows[0].place
        names = list(dict.fromkeys(name for row in rows for name in row))
        if len(names) > MOST_COLUMNS:
            raise BadFile(place, f"The file has more than {MOST_COLUMNS} different field names.")
        layout = layouts[label_of(place)] = _layout(names, rows, _chosen(layouts, place), None)
        if any(layout.uses) or not layout.is_chosen:
            _check(layout, place, problems)
            for row in rows:
                with problems.collect():
                    yield _as_fields(row, layout, problems)


def _known_header(sheet: Sheet) -> Line | None:
    """The first row whose names make an article. Titles and notes may stand above it."""
    top = sheet.lines[:HEADER_WITHIN]
    return next((line for line in top if columns.is_complete(columns.guess(line.cells))), None)


def _likely_header(sheet: Sheet) -> Line:
    """The first row that is about as wide as the table."""
    widest = max(map(_filled, sheet.lines[:HEADER_WITHIN]))
    return next(line for line in sheet.lines if _filled(line) > widest / 2)


def _filled(line: Line) -> int:
    return sum(map(bool, line.cells))


def _chosen(layouts: Mapping[str, Layout], place: Place) -> Layout | None:
    layout = layouts.get(label_of(place))
    return layout if layout and layout.is_chosen else None


def _names(header: Sequence[str], width: int) -> list[str]:
    """Distinct, since a row is keyed by them."""
    names: list[str] = []
    for number, cell in zip_longest(range(1, width + 1), header, fillvalue=""):
        name, column = " ".join(cell.split()), f"column {get_column_letter(number)}"
        names.append(f"{name} ({column})" if name in names else name or column)
    return names


def _named(line: Line, names: Sequence[str]) -> Row:
    row = Row(line.place)
    for name, cell in zip_longest(names, line.cells, fillvalue=""):
        row.put(name, cell)
    return row


def _layout(names: list[str], rows: Sequence[Row], chosen: Layout | None, has_header: bool | None) -> Layout:
    samples = [next((str(row[name])[:80] for row in rows if row.get(name)), "") for name in names]
    if chosen and len(chosen.uses) == len(names):
        return replace(chosen, names=names, samples=samples)
    # Two files that both count from 1 would overwrite each other's articles.
    counters = [
        name
        for name in names
        if columns.plain_name(name) == "id"
        and all(ROW_NUMBER.fullmatch(str(row.get(name) or "").strip()) for row in rows)
    ]
    return Layout(
        names, columns.guess(["" if name in counters else name for name in names]), samples, has_header
    )


def _check(layout: Layout, place: Place, problems: Problems) -> None:
    if fault := columns.fault_in(layout.names, layout.uses):
        raise BadFile(place, fault)
    if layout.is_chosen:
        return
    if fault := columns.misspelling_in(layout.names, layout.uses):
        raise BadFile(place, fault)
    described = zip(layout.names, layout.uses, layout.samples, strict=True)
    if ignored := [name for name, use, sample in described if sample and not use]:
        verb = (
            "is not a field of an article, and is"
            if len(ignored) == 1
            else "are not fields of an article, and are"
        )
        problems.warn(place, f"{columns.quoted(ignored)} {verb} ignored.")


def _as_fields(cells: Row, layout: Layout, problems: Problems) -> Row:
    row = Row(cells.place)
    for name, use in zip(layout.names, layout.uses, strict=True):
        if not use or name not in cells:
            continue
        if isinstance(cells[name], Unreadable):
            raise BadFile(cells.place, cells[name])
        if use == "examples":
            _set(row, use, [*row.get(use, []), *_examples(cells, name)])
        elif use in FIELDS and use not in columns.VALUES:
            _set(row, use, cells[name])
        elif hiding := columns.hiding_of(cells, name, use):
            # Of two columns that disagree, the one that hides the article wins.
            about, value = hiding
            _set(row, about, max(value, row.get(about, value), key=list(columns.VALUES[about]).index))
    _set(row, "title", row.text("title").replace("\n", " "))  # as wrapped by hand in a cell
    if HTML.match(row.text("body")):
        row["body"] = html_to_markdown(row["body"], row.place, problems)
        problems.warn(row.place, "Bodies written in HTML are turned into Markdown.")
    return row


def _examples(cells: Row, name: str) -> list[str]:
    # A script that writes a list into a cell writes it as JSON.
    if isinstance(cells[name], str) and re.match(r'\s*\[\s*["\]]', cells[name]):
        with suppress(ValueError, RecursionError):
            cells[name] = json.loads(cells[name])
    return cells.texts(name)


def _set(row: Row, name: str, value: Any) -> None:
    row[name], row.lines[name] = value, None
