"""Gives each cell of a row to its field."""

import re

from django.conf.locale import LANG_INFO

from knowledge.readers import bodies, helpdesks, hiding
from knowledge.readers.columns import FIELDS
from knowledge.readers.helpdesks import Record
from knowledge.readers.layouts import Layout
from knowledge.readers.workbooks import Formatted, Unreadable
from support.file_errors import BadFile, ErrorReport
from support.rows import Row

ROUNDED = re.compile(r"\d([.,]\d+)?E\+\d+", re.I)
LANGUAGES = {
    str(language[name]).lower(): code
    for code, language in LANG_INFO.items()
    for name in ("name", "name_local")
    if name in language
}


def as_article(record: Record, layout: Layout, report: ErrorReport, original: Row | None = None) -> Row:
    row = helpdesks.listed(record, _as_fields(record, layout))
    if ROUNDED.fullmatch(source_id := row.text("source_id")):
        cause = f"A spreadsheet has rounded this id to {source_id}. Export it again, with the ids as text."
        raise BadFile(row.place, cause)
    is_export = isinstance(row, helpdesks.Listed) and bool(row.desk)
    if html := bodies.as_html(row.text("body"), is_expected=is_export):
        address = row.text("source_url") or (original.text("source_url") if original else "")
        base_url = address if re.match(r"(?i)https?://", address) else ""
        row["body"] = bodies.html_to_markdown(html, row.place, report, base_url)
        if not is_export:
            report.warn(row.place, "Bodies written in HTML are turned into Markdown.")
    return row


def _as_fields(cells: Record, layout: Layout) -> Row:
    row = Row(cells.place)
    for name, use in zip(layout.names, layout.uses, strict=True):
        if not use or name not in cells:
            continue
        if isinstance(cells[name], Unreadable):
            raise BadFile(cells.place, cells[name])
        if use == "examples":
            if isinstance(listed := helpdesks.parsed(cells[name]), list):
                cells[name] = listed
            row.set(use, [*row.get(use, []), *cells.texts(name)])
        elif use in FIELDS and use not in hiding.VALUES:
            row.set(use, _value(cells[name], use))
        elif asked := hiding.hiding_of(cells, name, use):
            hiding.hide(row, *asked)
        if use == "title" and isinstance(cells[name], Formatted) and cells[name].is_struck:
            hiding.hide(row, "status", "outdated")
    row.set("title", row.text("title").replace("\n", " "))  # as wrapped by hand in a cell
    return row


def _value(cell: object, field: str) -> object:
    match field, cell:
        case "body", Formatted(markdown=markdown):
            return markdown
        case "source_url", Formatted(link=link) if link:
            return link
        case "category", {"name": name}:
            return name
        case "locale", str(language):
            return LANGUAGES.get(language.strip().lower(), language)
        case "source_id", str() | float():
            return re.sub(r"^(\d+)\.0$", r"\1", str(cell))  # as pandas writes a column with gaps
    return str(cell) if isinstance(cell, Formatted) else cell
