"""A PDF file as one article."""

from pathlib import Path

from knowledge.pdf import blocks
from knowledge.pdf.article import write_article
from knowledge.readers.pages import page_row
from support import files, pdf
from support.file_errors import BadFile, ErrorReport, Place
from support.rows import Row

PDF_PAGES, PDF_SECONDS = 2000, 300
READER = "knowledge.pdf.layout:read_document"


def read_pdf(path: Path, report: ErrorReport) -> Row:
    try:
        text = pdf.read_pdf(files.read_bytes(path), most_pages=PDF_PAGES, seconds=PDF_SECONDS, reader=READER)
    except pdf.UnreadablePdf as error:
        raise BadFile(Place(path), str(error)) from error
    if not text.is_whole:
        cause = f"Only {len(text.pages):,} of its {text.page_count:,} pages could be read."
        limit = f"It is damaged, or takes more than {PDF_SECONDS} seconds to read."
        raise BadFile(Place(path), f"{cause} {limit}")
    if blank := [str(number) for number, page in enumerate(text.pages, start=1) if not page.strip()]:
        report.warn(
            Place(path), f"These pages of {path.name} have no text, and may be scans: {', '.join(blank)}."
        )
    return page_row(path, "", write_article([blocks.load(page) for page in text.pages]))
