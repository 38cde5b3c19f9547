"""Files that are one article each: HTML, Markdown, text and PDF."""

import re
from pathlib import Path

from markdown_it import MarkdownIt

from knowledge.markup import html
from knowledge.pdf import blocks
from knowledge.pdf.article import write_article
from knowledge.readers import bodies, front_matter
from support import decoding, files, folders, pdf
from support.file_errors import BadFile, ErrorReport, Place, refused_at
from support.markdown import bounds
from support.rows import Row

LARGEST_SHEET = 2 * 2**20
PDF_PAGES, PDF_SECONDS = 2000, 300
PDF_READER = "knowledge.pdf.layout:read_document"
# The JavaScript at the top of an MDX file. Each statement ends at a blank line.
SCRIPT = re.compile(r"\A\s*(?:(?:import|export) (?:.+\n?)++\s*+)+")
HEADING_ID = re.compile(r" \{:? ?#[\w-]+ ?\}$")
# A short line that stands alone and does not end as a sentence or a greeting does.
TEXT_HEADING = re.compile(r"\s*(\S.{0,119})(?<![.,:;\s])[ \t]*\n(?:[-=]{3,}|[ \t]*)\n(?=\s*\S)")

_markdown = MarkdownIt("commonmark").disable("inline").use(bounds.plugin)


def read_html(path: Path, report: ErrorReport, folder: Path) -> Row:
    """`folder` is all that was imported, in which the page's style sheets may lie."""

    def linked_sheet(address: str) -> str:
        sheet = folders.linked_file(address, path, folder)
        is_readable = sheet and sheet.stat().st_size <= LARGEST_SHEET
        return decoding.decode(files.read_bytes(sheet)) if sheet and is_readable else ""

    place = Place(path)
    with refused_at(place):
        page = html.read_page(files.read_text(path, decoding.decode_page), linked_sheet)
    if not page.body.text:
        raise BadFile(place, "The page has no text. If a script draws it, save it from a browser.")
    row = page_row(path, page.title, bodies.text_of(page.body, place, report))
    for name, value in {"source_url": page.url, "locale": page.language}.items():
        if value:
            row.put(name, value)
    return row


def read_markdown(path: Path, report: ErrorReport) -> Row:
    front, text = front_matter.split(files.read_text(path), path)
    row = Row(Place(path, 1)) if front is None else front_matter.as_fields(front, report)
    if path.suffix.lower() == ".mdx":
        text = SCRIPT.sub("", text)
    if not row.text("title").strip():
        # A heading that is commented out is no title.
        heading, text = _split_heading(bodies.seen_in_markdown(text, row.place, report))
        row.set("title", HEADING_ID.sub("", heading) or _title_from_name(path))
    if text.strip() or "body" not in row:
        row.put("body", text)
    return row


def read_text(path: Path, report: ErrorReport) -> Row:
    text = files.read_text(path)
    if front_matter.YAML.match(text) or front_matter.TOML.match(text):  # which may say that it is for staff
        return read_markdown(path, report)
    text = bodies.seen_in_markdown(text, Place(path), report)
    if heading := TEXT_HEADING.match(text):
        return page_row(path, heading[1].removeprefix("# "), text[heading.end() :])
    return page_row(path, "", text)


def read_pdf(path: Path, report: ErrorReport) -> Row:
    place, content = Place(path), files.read_bytes(path)
    try:
        text = pdf.read_pdf(content, most_pages=PDF_PAGES, seconds=PDF_SECONDS, reader=PDF_READER)
    except pdf.UnreadablePdf as error:
        raise BadFile(place, str(error)) from error
    if not text.is_whole:
        cause = f"Only {len(text.pages):,} of its {text.page_count:,} pages could be read."
        limit = f"It is damaged, or takes more than {PDF_SECONDS} seconds to read."
        raise BadFile(place, f"{cause} {limit}")
    if blank := [str(number) for number, page in enumerate(text.pages, start=1) if not page.strip()]:
        report.warn(place, f"These pages of {path.name} have no text, and may be scans: {', '.join(blank)}.")
    return page_row(path, "", write_article([blocks.load(page) for page in text.pages]))


def page_row(path: Path, title: str, body: str) -> Row:
    row = Row(Place(path))
    row.put("title", title or _title_from_name(path))
    row.put("body", body)
    return row


def _title_from_name(path: Path) -> str:
    name = " ".join(re.split(r"[-_\s]+", path.stem)).strip()
    return name[:1].upper() + name[1:]


def _split_heading(text: str) -> tuple[str, str]:
    """The first heading, and the text without it if that is where the text starts."""
    tokens = bounds.parse(_markdown, text.replace("\N{NO-BREAK SPACE}", " ")) or []
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            rest = text.split("\n")[token.map[1] :] if index == 0 and token.map else [text]
            return tokens[index + 1].content, "\n".join(rest)
    return "", text
