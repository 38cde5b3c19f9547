"""Excel workbooks, as rows of the text that a spreadsheet shows."""

import datetime
import io
import posixpath
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from html import unescape as unescape_xml
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import ZipFile

from openpyxl import load_workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.utils import range_boundaries
from openpyxl.utils.escape import unescape
from openpyxl.xml.functions import fromstring

from knowledge.readers import archives
from knowledge.readers.sheets import MOST_COLUMNS, MOST_ROWS, TOO_LONG, Line, Sheet, refuse_if_it_hides
from support import files, limits
from support.decoding import decode
from support.file_errors import BadFile, ErrorReport, Place

OLD_FORMAT = "The workbook has a password, or is in the old .xls format. Save it as .xlsx with no password."
NO_RESULT = "has a formula with no saved result. Open the workbook in a spreadsheet, and save it again."
HIDDEN_ROWS = "Rows that are hidden or filtered out are skipped"
NUMBER_FORMAT = re.compile(r"([^#0]*?)(#,##)?(0+)(?:\.(0+))?([^#0]*)")
LINK_FORMULA = re.compile(r'=HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.I)
ATTRIBUTE = re.compile(r'\s(?:\w+:)?(\w+)="([^"]*)"')
INLINE_TEXT = re.compile(r'<c r="(\w+)"[^<>]*>\s*(<is>(?:(?!<c ).)*?</is>)', re.S)

warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions, which are not read


class Unreadable(str):
    """Why a cell has no value. It matters only if the column is used."""


class Formatted(str):
    """A cell's text, if it has a link or some of it is struck out."""

    markdown: str
    link: str
    is_struck: bool

    @classmethod
    def of(cls, runs: Sequence[tuple[str, object]], link: str) -> "Formatted":
        """Each run of the text comes with whether it is struck out."""
        cell = cls("".join(text for text, _ in runs))
        cell.link, cell.is_struck = link, all(is_struck for text, is_struck in runs if text.strip())
        cell.markdown = ""
        for is_struck, alike in groupby(runs, key=lambda run: bool(run[1])):
            text = "".join(text for text, _ in alike)
            cell.markdown += re.sub(r"\S(.*\S)?", r"~~\g<0>~~", text) if is_struck else text
        if link and link.rstrip("/") not in cell:
            address = quote(link, safe="%/:?#@!$&'*+,;=")
            is_label = not re.search(r"[\n\[\]]", cell)
            cell.markdown = f"[{cell.markdown}]({address})" if is_label else f"{cell.markdown}\n\n<{address}>"
        return cell


class _Markup:
    """What openpyxl leaves out when it reads a row at a time. Rows count from 1, and columns from 0."""

    def __init__(self, archive: ZipFile, name: str) -> None:
        xml = decode(archive.read(name))
        relations = posixpath.join(posixpath.dirname(name), "_rels", f"{posixpath.basename(name)}.rels")
        related = decode(archive.read(relations)) if relations in archive.namelist() else ""
        targets = {each["Id"]: unescape_xml(each["Target"]) for each in _elements(related, "Relationship")}
        merged = (range_boundaries(each["ref"]) for each in _elements(xml, "mergeCell"))
        self.merged_until = {(top, left - 1): bottom for left, top, _, bottom in merged}
        self.links = {  # by the cell's coordinate
            each["ref"].partition(":")[0]: f"{targets[each['id']]}#{each.get('location', '')}".rstrip("#")
            for each in _elements(xml, "hyperlink")
            if "id" in each
        }
        self.rich_texts = {  # those that a cell holds itself, and that are partly struck out
            cell: CellRichText.from_tree(fromstring(text))
            for cell, text in (INLINE_TEXT.findall(xml) if "<strike" in xml else ())
            if "<strike" in text
        }
        rows = enumerate(_elements(xml, "row"), start=1)
        self.hidden_rows = {int(row.get("r", number)) for number, row in rows if _is_hidden(row)}
        self.hidden_columns = {
            number
            for column in filter(_is_hidden, _elements(xml, "col"))
            for number in range(int(column["min"]) - 1, min(int(column["max"]), MOST_COLUMNS))
        }
        self.has_formulas = bool(re.search(r"[<:]f[ >/]", xml))


def read_workbook(path: Path, report: ErrorReport) -> list[Sheet]:
    content = files.read_bytes(path)
    if content.startswith(archives.OLE_FILE):
        raise BadFile(Place(path), OLD_FORMAT)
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
            markup, skipped = _Markup(archive, sheet._worksheet_path), list[Line]()
            for line in _sheet_lines(sheet, formulas[sheet.title], markup, place):
                # Any number of cells can share one long text.
                characters, rows = characters + sum(map(len, line.cells)), rows + 1
                if characters > limits.IMPORT_BYTES or rows > MOST_ROWS + 1:
                    raise BadFile(Place(path), TOO_LONG if rows > MOST_ROWS else archives.INFLATES)
                (skipped if line.place.row in markup.hidden_rows else lines).append(line)
            if skipped:
                report.warn(skipped[0].place, f"{HIDDEN_ROWS}: {len(skipped):,} in “{sheet.title}”.")
            sheets.append(Sheet(place, lines, markup.hidden_columns))
    except BadFile:
        raise
    except Exception as error:  # Zip, XML and openpyxl's own errors share no narrower base.
        raise BadFile(Place(path), "The file is damaged, or is not an Excel workbook.") from error
    return [sheet for sheet in sheets if sheet.lines]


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
        place = replace(place, row=number)
        refuse_if_it_hides([str(cell.value) for cell in row[MOST_COLUMNS:] if cell.value], place)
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
        yield Line(place, cells)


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
    """The cell's text as the spreadsheet shows it, except that a date is never ambiguous."""
    if cell.data_type == "e":
        return Unreadable(f"Cell {cell.coordinate} shows the error {cell.value}.")
    match cell.value:
        case None if written and written.data_type == "f" and cell.data_type != "str":
            return Unreadable(f"Cell {written.coordinate} {NO_RESULT}")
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
    """Formats a number with its leading zeros, decimals, and currency or per cent sign."""
    shown = re.sub(r'\[\$([^-\]]*)[^\]]*\]|\[.*?\]|[_*].|["\\]', r"\1", number_format.split(";")[0])
    if not (parts := NUMBER_FORMAT.fullmatch(shown)):
        return str(value) if isinstance(value, int) else f"{value:.15g}"
    before, grouped, whole, decimals, after = parts.groups("")
    value *= 100 if "%" in after else 1
    return f"{before}{value:0{len(whole)}{',' if grouped else ''}.{len(decimals)}f}{after}".strip()
