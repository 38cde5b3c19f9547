"""An HTML file as one article, and HTML bodies as Markdown."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from knowledge.markup import Seen, UnreadableHtml, html, read_markdown
from knowledge.readers.pages import page_row
from support import decoding, files, folders
from support.file_errors import BadFile, ErrorReport, Place
from support.rows import Row

LARGEST_SHEET = 2 * 2**20
LEFT_OUT = "Hidden text and comments, which a reader does not see, are left out."


def read_html(path: Path, report: ErrorReport, folder: Path) -> Row:
    """`folder` is all that was imported, in which the page's style sheets may lie."""

    def linked_sheet(address: str) -> str:
        sheet = folders.linked_file(address, path, folder)
        is_readable = sheet and sheet.stat().st_size <= LARGEST_SHEET
        return decoding.decode(files.read_bytes(sheet)) if sheet and is_readable else ""

    place = Place(path)
    with _refusing(place):
        page = html.read_page(files.read_text(path, decoding.decode_page), linked_sheet)
    if not page.body.text:
        raise BadFile(place, "The page has no text. If a script draws it, save it from a browser.")
    row = page_row(path, page.title, _noted(page.body, place, report))
    for name, value in {"source_url": page.url, "locale": page.language}.items():
        if value:
            row.put(name, value)
    return row


def html_to_markdown(source: str, place: Place, report: ErrorReport, base_url: str = "") -> str:
    with _refusing(place):
        return _noted(html.read_fragment(source, base_url), place, report)


def seen_in_markdown(source: str, place: Place, report: ErrorReport) -> str:
    with _refusing(place):
        return _noted(read_markdown(source), place, report)


def _noted(seen: Seen, place: Place, report: ErrorReport) -> str:
    if seen.left_out:
        report.warn(place, LEFT_OUT)
    return seen.text


@contextmanager
def _refusing(place: Place) -> Iterator[None]:
    try:
        yield
    except UnreadableHtml as error:
        raise BadFile(place, str(error)) from error
