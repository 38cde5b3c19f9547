"""Files with an article on each row: finds the header, and reads the rows by the table's layout."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from openpyxl.utils import get_column_letter

from knowledge.readers import cells, columns, helpdesks, hiding
from knowledge.readers.columns import IGNORED
from knowledge.readers.helpdesks import Record
from knowledge.readers.layouts import Layout, Layouts, chosen_for, label_of, lay_out
from knowledge.readers.sheets import HEADER_WITHIN, MOST_COLUMNS, Line, Sheet
from knowledge.readers.workbooks import Unreadable
from support.file_errors import BadFile, ErrorReport, Place
from support.rows import Row

SLIPPED = "This row has more cells than the header. Put quotes around text that has a separator in it."
NOT_A_FIELD = "is not a field of an article, and is ignored."
NOT_FIELDS = "are not fields of an article, and are ignored."
COUNTED = r"[\W\d]*((rows?|articles?|items?|records?|questions?|entries|count)[\W\d]*)?"
FIGURE = re.compile(COUNTED, re.I)
TOTAL = re.compile(rf"((grand |sub)?totals?|sum|summe|gesamt|count){COUNTED}", re.I)
STAMP = re.compile(r"\W*(exported|generated|printed|last updated)( on| at)?\W*(\d|$)|Page \d+ of", re.I)
NOTE = re.compile(r"\W*((notes?|source|total)\s*:|(exported|generated|printed|end of)\b)|[*#©]", re.I)

Family = list[Record]  # an article, and the translations that came inside it


def read_sheets(sheets: Sequence[Sheet], report: ErrorReport, layouts: Layouts) -> Iterator[Row]:
    has_articles = any(_known_header(sheet) for sheet in sheets)
    for sheet in sheets:
        chosen = chosen_for(sheet.place, layouts, report)
        header = None if chosen and not chosen.has_header else _known_header(sheet) or _likely_header(sheet)
        start = sheet.lines.index(header) if header else 0
        names = _names(header.cells if header else [], max(len(line.cells) for line in sheet.lines))
        # A printed list repeats its header on each page.
        lines = [line for line in sheet.lines[start:] if not header or line.cells != header.cells]
        footer = []
        while header and lines and _is_footer(lines[-1]):
            footer.append(lines.pop())
        width = len(header.cells) if header and not sheet.place.sheet else MOST_COLUMNS
        slipped = {line.place for line in lines if any(line.cells[width:])}
        families = _families([_named(line, names) for line in lines])
        hidden = [name for number, name in enumerate(names) if number in sheet.hidden_columns]
        layout = layouts[label_of(sheet.place, report)] = _layout(names, families, chosen, hidden)
        layout.has_header = bool(header)

        if has_articles and not (chosen or _known_header(sheet)):
            layout.uses = [IGNORED] * len(layout.names)
            cause = f"“{sheet.place.sheet}” has no title and body columns, and is skipped."
            report.warn(sheet.place, cause)
            continue
        if unread := [name for name in hidden if not layout.uses[names.index(name)]]:
            report.warn(sheet.place, f"Hidden columns are not read: {columns.quoted(unread)}.")
        for above in sheet.lines[:start]:
            if _filled(above) > 1:
                report.warn(above.place, "What stands above the header is skipped.")
        for below in reversed(footer):
            text = next(filter(None, below.cells))
            report.warn(below.place, f"“{text[:60]}” looks like a total or a note, and is skipped.")
        with report.collect():
            yield from _read(families, layout, sheet.lines[start].place, report, slipped)


def read_records(records: Sequence[Record], report: ErrorReport, layouts: Layouts) -> Iterator[Row]:
    if families := _families(records):
        place = records[0].place
        layout = _layout([], families, chosen_for(place, layouts, report))
        layouts[label_of(place, report)] = layout
        yield from _read(families, layout, place, report, set())


def _families(records: Sequence[Record]) -> list[Family]:
    return [family for record in records if (family := list(helpdesks.with_translations(record)))]


def _layout(
    names: list[str], families: Sequence[Family], chosen: Layout | None, hidden: Sequence[str] = ()
) -> Layout:
    records = [record for family in families for record in family]
    names = list(dict.fromkeys([*names, *(name for record in records for name in record)]))
    if len(names) > MOST_COLUMNS:
        raise BadFile(records[0].place, f"The file has more than {MOST_COLUMNS:,} different field names.")
    return lay_out(names, records, chosen, hidden)


def _read(
    families: Sequence[Family], layout: Layout, place: Place, report: ErrorReport, slipped: set[Place]
) -> Iterator[Row]:
    if layout.is_left_out:
        return
    if error := layout.error:
        raise BadFile(place, error)
    # An export has dozens of fields that nobody expects to be read.
    is_export = families and helpdesks.desk_of(families[0][0])
    if (unread := layout.unread) and not (layout.is_chosen or is_export):
        cause = NOT_A_FIELD if len(unread) == 1 else NOT_FIELDS
        report.warn(place, f"{columns.quoted(unread)} {cause}")
    for record, *translations in families:
        with report.collect():
            if record.place in slipped:
                raise BadFile(record.place, SLIPPED)
            article = cells.as_article(record, layout, report)
            translated = [cells.as_article(each, layout, report, article) for each in translations]
            for translation in translated:
                hiding.hide_like(translation, article)
            yield from (article, *translated)


def _known_header(sheet: Sheet) -> Line | None:
    """The first row whose names make an article. Titles and notes may stand above it."""
    top = sheet.lines[:HEADER_WITHIN]
    return next((line for line in top if columns.is_complete(columns.guess(line.cells))), None)


def _likely_header(sheet: Sheet) -> Line:
    """The first row that is about as wide as the table."""
    widest = max(map(_filled, sheet.lines[:HEADER_WITHIN]))
    return next(line for line in sheet.lines if _filled(line) > widest / 2)


def _is_footer(line: Line) -> bool:
    """An article's body is more than a figure, or else its title is more than “Total”."""
    texts = [cell[:200].strip() for cell in line.cells if cell and not isinstance(cell, Unreadable)]
    first, *others = texts or [""]
    if not all(map(FIGURE.fullmatch, others)):
        return False
    return bool(TOTAL.fullmatch(first) or STAMP.match(first) or (NOTE.match(first) and not others))


def _filled(line: Line) -> int:
    return sum(map(bool, line.cells))


def _names(header: Sequence[str], width: int) -> list[str]:
    """The columns' names. They are made distinct, since a row is keyed by them."""
    names: list[str] = []
    for number, cell in zip_longest(range(1, width + 1), header, fillvalue=""):
        name, column = " ".join(cell.split()), f"column {get_column_letter(number)}"
        names.append(f"{name} ({column})" if name in names else name or column)
    return names


def _named(line: Line, names: Sequence[str]) -> Record:
    record = Record(line.place)
    for name, cell in zip_longest(names, line.cells, fillvalue=""):
        record.put(name, cell)
    return record
