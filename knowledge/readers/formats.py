"""Picks each file's reader, and opens archives."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from knowledge.models.edits import DUMPED
from knowledge.readers import archives, bodies, documents, pages, sheets, tables, word, workbooks
from knowledge.readers.columns import quoted
from knowledge.readers.exports import Exports
from knowledge.readers.helpdesks import Listed
from knowledge.readers.images import Gatherer
from knowledge.readers.layouts import Layouts
from support.file_errors import BadFile, ErrorReport, Place
from support.folders import files_under
from support.rows import Row

SHEET_READERS = dict.fromkeys([".csv", ".tsv", ".txt"], sheets.read_csv) | {".xlsx": workbooks.read_workbook}
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PAGE_READERS = {
    **dict.fromkeys([".md", ".markdown", ".mdx"], pages.read_markdown),
    ".docx": word.read_word,
    ".pdf": pages.read_pdf,
    ".txt": pages.read_text,
}
HTML_SUFFIXES = (".html", ".htm")
PAGE_SUFFIXES = (*HTML_SUFFIXES, *PAGE_READERS)
READABLE = tuple(dict.fromkeys([*SHEET_READERS, *JSON_SUFFIXES, *PAGE_SUFFIXES]))
SUFFIXES = (*READABLE, ".zip")
NOTHING_TO_READ = f"The archive holds no file of these kinds: {', '.join(READABLE)}."
# The folders of a docs site's source that are no part of the site.
UNPUBLISHED = {"_drafts", "node_modules"}


def read_rows(
    paths: Iterable[Path], root: Path | None, report: ErrorReport, layouts: Layouts, pictures: Gatherer
) -> Iterator[tuple[Row, str, bool]]:
    """Yields each row with the path of its file, and whether the row is that whole file."""
    exports = Exports(report, layouts)
    for path, folder in _files(paths, root, report):
        name, is_page = path.relative_to(folder).as_posix(), _is_page(path)
        for row in _read_file(path, folder, is_page, report, exports, pictures):
            if isinstance(row, Listed):
                exports.held.append((row, name))
            else:
                yield row, name, is_page
    yield from ((row, name, False) for row, name in exports.release())


def _is_page(path: Path) -> bool:
    """Excel's “Text” and “Unicode Text” are tables in a .txt file."""
    suffix = path.suffix.lower()
    return suffix in PAGE_SUFFIXES and not (suffix == ".txt" and sheets.is_tab_separated(path))


def _files(paths: Iterable[Path], root: Path | None, report: ErrorReport) -> Iterator[tuple[Path, Path]]:
    """Each file to read, with the folder or unpacked archive that it belongs to."""
    for path in paths:
        if path.suffix.lower() == ".css":  # The pages that link it read it.
            continue
        if path.suffix.lower() != ".zip":
            yield path, root or path.parent
            continue
        with report.collect(), archives.unpacked(path, report) as folder:
            inside = list(files_under(folder))
            wanted = [file for file in inside if _is_article_file(file.relative_to(folder))]
            if not wanted:
                raise BadFile(Place(path), NOTHING_TO_READ)
            if others := sorted({*inside} - {*wanted}):
                names = quoted([file.relative_to(folder).as_posix() for file in others])
                report.warn(Place(path), f"These files are not articles: {names}.")
            yield from ((file, folder) for file in wanted)


def _is_article_file(path: Path) -> bool:
    return path.suffix.lower() in READABLE and UNPUBLISHED.isdisjoint(path.parts)


def _read_file(
    path: Path, folder: Path, is_page: bool, report: ErrorReport, exports: Exports, pictures: Gatherer
) -> list[Row]:
    read = []
    with report.collect():
        errors = len(report.errors)
        # All of them first, so that a file that breaks half-way gives nothing.
        rows = [_page(path, folder, report)] if is_page else list(_table_rows(path, report, exports))
        if not rows and len(report.errors) == errors and path not in exports.files:
            report.warn(Place(path), f"{path.name} gives no articles.")
        for row in rows:
            with report.collect():
                if "body" in row:
                    row["body"] = pictures.gather(_body(row, report), row.place, folder, report)
                read.append(row)
    return read


def _body(row: Row, report: ErrorReport) -> str:
    """A dump keeps the comments that an admin typed. They are taken out wherever the body is shown."""
    if row.get(DUMPED):
        return row.text("body")
    return bodies.seen_in_markdown(row.text("body"), row.place, report)


def _page(path: Path, folder: Path, report: ErrorReport) -> Row:
    if path.suffix.lower() in HTML_SUFFIXES:
        return pages.read_html(path, report, folder)
    return PAGE_READERS[path.suffix.lower()](path, report)


def _table_rows(path: Path, report: ErrorReport, exports: Exports) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in SHEET_READERS:
        yield from tables.read_sheets(SHEET_READERS[suffix](path, report), report, exports.layouts)
    elif suffix in JSON_SUFFIXES:
        contents = documents.read(path, report)
        exports.note(path, contents)
        yield from tables.read_records(contents.records, report, exports.layouts)
    elif suffix == ".doc":
        raise BadFile(Place(path), word.OLD_FORMAT)
    else:
        kind = f"{path.suffix} files" if path.suffix else "files with no extension"
        raise BadFile(Place(path), f"Articles cannot be read from {kind}. Use one of {', '.join(SUFFIXES)}.")
