"""CSV files and Excel workbooks, as rows of text."""

import csv
import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape

from knowledge.readers import columns
from support import files, limits
from support.problems import BadFile, Place, Problems

MOST_ROWS, MOST_COLUMNS = 100_000, 200
TOO_LONG = f"The file has more than {MOST_ROWS:,} rows. Split it."
INFLATES = f"The workbook unpacks to over the limit of {limits.IMPORT_BYTES // 2**20} MB. Save it as CSV."
SEPARATORS = ",;\t|"
OLE_FILE = b"\xd0\xcf\x11\xe0"
MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
NUMBER_FORMAT = re.compile(r"([^#0]*?)(#,##)?(0+)(?:\.(0+))?([^#0]*)")

csv.field_size_limit(limits.IMPORT_BYTES)
warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read


class Unreadable(str):
    """Why a cell has no value. It matters only if the column is used."""


@dataclass(frozen=True)
class Line:
    place: Place
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    place: Place
    lines: list[Line]  # at least one, and none of them empty


def read_csv(path: Path, problems: Problems) -> list[Sheet]:
    text = files.read_text(path)
    separator = max(SEPARATORS, key=lambda separator: _fit(text, separator, path))
    lines = list(islice(_csv_lines(text, separator, path), MOST_ROWS + 2))
    if len(lines) > MOST_ROWS + 1:
        raise BadFile(Place(path), TOO_LONG)
    return [Sheet(Place(path), lines)] if lines else []


def _fit(text: str, separator: str, path: Path) -> tuple[bool, int]:
    """The right separator makes a header, or failing that the most rows with several cells."""
    lines: list[Line] = []
    with suppress(BadFile):
        lines.extend(islice(_csv_lines(text, separator, path), 30))
    has_header = any(columns.is_complete(columns.guess(line.cells)) for line in lines)
    return has_header, sum(len(line.cells) > 1 for line in lines)


def _csv_lines(text: str, separator: str, path: Path) -> Iterator[Line]:
    physical = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(physical, delimiter=separator, skipinitialspace=True, strict=True)
    place = Place(path, line=1, row=1)
    try:
        for number, cells in enumerate(reader, start=2):
            if "".join(cells).strip():
                yield Line(place, [cell if cell.strip() else "" for cell in cells[:MOST_COLUMNS]])
            place = Place(path, line=reader.line_num + 1, row=number)
    except csv.Error as error:
        cause = 'A quoted cell is not closed properly. Inside one, write each quote twice ("").'
        raise BadFile(place, cause) from error


def read_workbook(path: Path, problems: Problems) -> list[Sheet]:
    content = files.read_bytes(path)
    if content.startswith(OLE_FILE):
        cause = (
            "The workbook has a password, or is in the old .xls format. Save it as .xlsx with no password."
        )
        raise BadFile(Place(path), cause)
    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > limits.IMPORT_BYTES:
            raise BadFile(Place(path), INFLATES)
        # One view has each formula's last result, and only the other says that it is a formula.
        values, formulas = (
            load_workbook(io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False)
            for data_only in (True, False)
        )
        sheets, characters, rows = [], 0, 0
        for sheet in values.worksheets:
            place, lines = Place(path, sheet=sheet.title), []
            if sheet.sheet_state != "visible":
                problems.warn(place, f"“{sheet.title}” is hidden, and is skipped.")
                continue
            for line in _sheet_lines(
                sheet, formulas[sheet.title], archive.read(sheet._worksheet_path), place
            ):
                # Any number of cells can share one long text.
                characters, rows = characters + sum(map(len, line.cells)), rows + 1
                if characters > limits.IMPORT_BYTES or rows > MOST_ROWS + 1:
                    raise BadFile(Place(path), TOO_LONG if rows > MOST_ROWS else INFLATES)
                lines.append(line)
            sheets.append(Sheet(place, lines))
    except BadFile:
        raise
    except Exception as error:  # Zip, XML and openpyxl's own errors share no narrower base.
        raise BadFile(Place(path), "The file is damaged, or is not an Excel workbook.") from error
    return [sheet for sheet in sheets if sheet.lines]


def _sheet_lines(values: Any, formulas: Any, xml: bytes, place: Place) -> Iterator[Line]:
    # A cell merged downwards speaks for each of its rows: “staff” must not count for the first alone.
    merged_until = {
        (top, left - 1): bottom
        for left, top, _, bottom in (range_boundaries(cells.decode()) for cells in MERGED.findall(xml))
    }
    carried: dict[int, tuple[int, str]] = {}
    values.reset_dimensions()  # some programs state the size wrongly
    formulas.reset_dimensions()
    written_rows = formulas.rows if re.search(rb"[<:]f[ >/]", xml) else ()
    for number, (row, written) in enumerate(zip_longest(values.rows, written_rows, fillvalue=()), start=1):
        cells = [_text(*pair) for pair in zip_longest(row[:MOST_COLUMNS], written[:MOST_COLUMNS])]
        if not any(cells):
            continue
        for column, (bottom, text) in carried.items():
            if number <= bottom:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        for column, text in enumerate(cells):
            if (number, column) in merged_until:
                carried[column] = merged_until[number, column], text
        while cells and not cells[-1]:
            cells.pop()
        yield Line(replace(place, row=number), cells)


def _text(cell: Any, written: Any) -> str:
    """As the spreadsheet shows it, except that a date is never ambiguous."""
    if cell.data_type == "e":
        return Unreadable(f"Cell {cell.coordinate} shows the error {cell.value}.")
    match cell.value:
        case None if written and written.data_type == "f" and cell.data_type != "str":
            cause = (
                "has a formula with no saved result. Open the workbook in a spreadsheet, and save it again."
            )
            return Unreadable(f"Cell {written.coordinate} {cause}")
        case None:
            return ""
        case bool():
            return str(cell.value).lower()
        case int() | float():
            return _number(cell.value, cell.number_format)
        case datetime.datetime():
            return cell.value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    text = unescape(str(cell.value))
    return text if text.strip() else ""


def _number(value: float, number_format: str) -> str:
    """With its leading zeros, decimals, and currency or per cent sign."""
    shown = re.sub(r'\[\$([^-\]]*)[^\]]*\]|\[.*?\]|[_*].|["\\]', r"\1", number_format.split(";")[0])
    if not (parts := NUMBER_FORMAT.fullmatch(shown)):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    before, grouped, whole, decimals, after = parts.groups("")
    value *= 100 if "%" in after else 1
    return f"{before}{value:0{len(whole)}{',' if grouped else ''}.{len(decimals)}f}{after}".strip()
