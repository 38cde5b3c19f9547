"""Excel workbooks, as rows of the text that a spreadsheet shows."""

import datetime
import io
import posixpath
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, replace
from html import unescape as unescape_xml
from itertools import zip_longest
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.functions import fromstring

from knowledge.readers import archives
from knowledge.readers.sheets import (
    MOST_COLUMNS,
    MOST_ROWS,
    TOO_LONG,
    Formatted,
    Line,
    Sheet,
    Unreadable,
    refuse_if_it_hides,
)
from support import files, limits
from support.decoding import decode
from support.file_errors import BadFile, ErrorReport, Place

OLE_FILE = b"\xd0\xcf\x11\xe0"
NUMBER_FORMAT = re.compile(r"([^#0]*?)(#,##)?(0+)(?:\.(0+))?([^#0]*)")
LINK_FORMULA = re.compile(r'=HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.I)
ATTRIBUTE = re.compile(r'\s(?:\w+:)?(\w+)="([^"]*)"')
INLINE_TEXT = re.compile(r'<c r="(\w+)"[^<>]*>\s*(<is>(?:(?!<c ).)*?</is>)', re.S)

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read


@dataclass(frozen=True)
class _Markup:
    """What openpyxl leaves out when it reads a row at a time. Rows count from 1, and columns from 0."""

    merged_until: dict[tuple[int, int], int]
    links: dict[str, str]  # by coordinate
    rich_texts: dict[str, CellRichText]  # those that a cell holds itself, and that are partly struck out
    hidden_rows: set[int]
    hidden_columns: set[int]
    has_formulas: bool


def read_workbook(path: Path, report: ErrorReport) -> list[Sheet]:
    content = files.read_bytes(path)
    if content.startswith(OLE_FILE):
        cause = (
            "The workbook has a password, or is in the old .xls format. Save it as .xlsx with no password."
        )
        raise BadFile(Place(path), cause)
    try:
        archive = archives.open_zip(content, Place(path))
        # One view has each formula's last result, and only the other says that it is a formula.
        values, formulas = (
            load_workbook(
                io.BytesIO(content), read_only=True, data_only=data_only, keep_links=False, rich_text=True
            )
            for data_only in (True, False)
        )
        sheets, characters, rows = [], 0, 0
        for sheet in values.worksheets:
            place, lines = Place(path, sheet=sheet.title), list[Line]()
            if sheet.sheet_state != "visible":
                report.warn(place, f"“{sheet.title}” is hidden, and is skipped.")
                continue
            markup, skipped = _markup(archive, sheet._worksheet_path), list[Line]()
            for line in _sheet_lines(sheet, formulas[sheet.title], markup, place):
                # Any number of cells can share one long text.
                characters, rows = characters + sum(map(len, line.cells)), rows + 1
                if characters > limits.IMPORT_BYTES or rows > MOST_ROWS + 1:
                    raise BadFile(Place(path), TOO_LONG if rows > MOST_ROWS else archives.INFLATES)
                (skipped if line.place.row in markup.hidden_rows else lines).append(line)
            if skipped:
                cause = (
                    f"Rows that are hidden or filtered out are skipped: {len(skipped):,} in “{sheet.title}”."
                )
                report.warn(skipped[0].place, cause)
            sheets.append(Sheet(place, lines, markup.hidden_columns))
    except BadFile:
        raise
    except Exception as error:  # Zip, XML and openpyxl's own errors share no narrower base.
        raise BadFile(Place(path), "The file is damaged, or is not an Excel workbook.") from error
    return [sheet for sheet in sheets if sheet.lines]


def _markup(archive: ZipFile, name: str) -> _Markup:
    xml = decode(archive.read(name))
    relations = posixpath.join(posixpath.dirname(name), "_rels", f"{posixpath.basename(name)}.rels")
    related = decode(archive.read(relations)) if relations in archive.namelist() else ""
    targets = {each["Id"]: unescape_xml(each["Target"]) for each in _elements(related, "Relationship")}
    merged = (range_boundaries(each["ref"]) for each in _elements(xml, "mergeCell"))
    linked = (each for each in _elements(xml, "hyperlink") if "id" in each)
    return _Markup(
        merged_until={(top, left - 1): bottom for left, top, _, bottom in merged},
        links={
            each["ref"].partition(":")[0]: f"{targets[each['id']]}#{each.get('location', '')}".rstrip("#")
            for each in linked
        },
        rich_texts={
            cell: CellRichText.from_tree(fromstring(text))
            for cell, text in (INLINE_TEXT.findall(xml) if "<strike" in xml else ())
            if "<strike" in text
        },
        hidden_rows={
            int(row.get("r", number))
            for number, row in enumerate(_elements(xml, "row"), start=1)
            if _is_hidden(row)
        },
        hidden_columns={
            number
            for column in filter(_is_hidden, _elements(xml, "col"))
            for number in range(int(column["min"]) - 1, min(int(column["max"]), MOST_COLUMNS))
        },
        has_formulas=bool(re.search(r"[<:]f[ >/]", xml)),
    )


def _elements(xml: str, tag: str) -> Iterator[dict[str, str]]:
    return (dict(ATTRIBUTE.findall(found[1])) for found in re.finditer(rf"<(?:\w+:)?{tag}(\s[^<>]*)>", xml))


def _is_hidden(element: dict[str, str]) -> bool:
    return element.get("hidden") in ("1", "true")


def _sheet_lines(values: Any, formulas: Any, markup: _Markup, place: Place) -> Iterator[Line]:
    # A cell merged downwards speaks for each of its rows: “staff” must not count for the first alone.
    carried: dict[int, tuple[int, str]] = {}
    values.reset_dimensions()  # some programs state the size wrongly
    formulas.reset_dimensions()
    written_rows = formulas.rows if markup.has_formulas else ()
    for number, (row, written) in enumerate(zip_longest(values.rows, written_rows, fillvalue=()), start=1):
        refuse_if_it_hides(
            [str(cell.value) for cell in row[MOST_COLUMNS:] if cell.value], replace(place, row=number)
        )
        pairs = zip_longest(row[:MOST_COLUMNS], written[:MOST_COLUMNS])
        cells = [_formatted(cell, formula, markup) for cell, formula in pairs]
        if not any(cells):
            continue
        for column, (bottom, text) in carried.items():
            if number <= bottom:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        for column, text in enumerate(cells):
            if (number, column) in markup.merged_until:
                carried[column] = markup.merged_until[number, column], text
        while cells and not cells[-1]:
            cells.pop()
        yield Line(replace(place, row=number), cells)


def _formatted(cell: Any, written: Any, markup: _Markup) -> str:
    text = _text(cell, written)
    if not text or isinstance(text, Unreadable):
        return text
    link, value = markup.links.get(cell.coordinate, ""), markup.rich_texts.get(cell.coordinate, cell.value)
    if written and (formula := LINK_FORMULA.match(str(written.value))):
        link = formula[1]
    runs = [
        (unescape(str(run)), run.font.strike if isinstance(run, TextBlock) else cell.font.strike)
        for run in (value if isinstance(value, CellRichText) else [text])
    ]
    link = link if re.match(r"(?i)https?://|mailto:", link) else ""
    return Formatted.of(runs, link) if link or any(is_struck for _, is_struck in runs) else text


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
