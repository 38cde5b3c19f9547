"""A table as rows of text, and the CSV files that give one."""

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from knowledge.readers import columns
from support import files, limits
from support.file_errors import BadFile, ErrorReport, Place

MOST_ROWS, MOST_COLUMNS = 100_000, 200
TOO_LONG = f"The file has more than {MOST_ROWS:,} rows. Split it."
HEADER_WITHIN = 30  # rows that are not empty
SEPARATORS = ",;\t|"

csv.field_size_limit(limits.IMPORT_BYTES)


@dataclass(frozen=True)
class Line:
    place: Place
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    place: Place
    lines: list[Line]  # at least one, and none of them empty
    hidden_columns: Collection[int] = ()


def read_csv(path: Path, report: ErrorReport) -> list[Sheet]:
    text = files.read_text(path)
    separator = max(SEPARATORS, key=lambda separator: _fit(text, separator, path))
    lines = list(islice(_csv_lines(text, separator, path), MOST_ROWS + 2))
    if len(lines) > MOST_ROWS + 1:
        raise BadFile(Place(path), TOO_LONG)
    return [Sheet(Place(path), lines)] if lines else []


def is_tab_separated(path: Path) -> bool:
    with suppress(BadFile):  # which the file's reader reports
        return _fit(files.read_text(path), "\t", path)[0]
    return False


def refuse_if_it_hides(unread: Sequence[str], place: Place) -> None:
    """Columns past the limit are dropped, unless that might publish an article."""
    for name in unread if (place.row or 0) <= HEADER_WITHIN else ():
        if columns.is_about_readers(name) or name.startswith("translated_content"):
            cause = f"“{name[:60]}” stands past the limit of {MOST_COLUMNS} columns. Delete some others."
            raise BadFile(place, cause)


def _fit(text: str, separator: str, path: Path) -> tuple[bool, int]:
    """The right separator makes a header, or failing that the most rows with several cells."""
    lines: list[Line] = []
    with suppress(BadFile):
        lines.extend(islice(_csv_lines(text, separator, path), HEADER_WITHIN))
    has_header = any(columns.is_complete(columns.guess(line.cells)) for line in lines)
    return has_header, sum(len(line.cells) > 1 for line in lines)


def _csv_lines(text: str, separator: str, path: Path) -> Iterator[Line]:
    physical = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(physical, delimiter=separator, skipinitialspace=True, strict=True)
    place = Place(path, line=1, row=1)
    try:
        for number, cells in enumerate(reader, start=2):
            refuse_if_it_hides(cells[MOST_COLUMNS:], place)
            if "".join(cells).strip():
                yield Line(place, [cell if cell.strip() else "" for cell in cells[:MOST_COLUMNS]])
            place = Place(path, line=reader.line_num + 1, row=number)
    except csv.Error as error:
        cause = 'A quoted cell is not closed properly. Inside one, write each quote twice ("").'
        raise BadFile(place, cause) from error
