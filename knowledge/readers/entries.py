"""Picks each file's reader, and checks every row in the same way."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from django.core.exceptions import ValidationError

from knowledge.models import Article, Audience, edits, keys
from knowledge.models.articles import normalize_locale
from knowledge.readers import archives, documents, html, markdown, pdf, sheets, tables, word, workbooks
from knowledge.readers.columns import quoted
from knowledge.readers.exports import Exports
from knowledge.readers.front_matter import DUMPED
from knowledge.readers.helpdesks import Listed
from knowledge.readers.images import Gatherer
from knowledge.readers.layouts import Layouts
from support import limits
from support.folders import files_under
from support.models import Category
from support.problems import BadFile, Place, Problems
from support.rows import Row

SHEET_READERS = {".csv": sheets.read_csv, ".tsv": sheets.read_csv, ".xlsx": workbooks.read_workbook}
JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
PAGE_READERS = {
    ".md": markdown.read_markdown,
    ".markdown": markdown.read_markdown,
    ".mdx": markdown.read_markdown,
    ".docx": word.read_word,
    ".pdf": pdf.read_pdf,
    ".txt": markdown.read_text,
}
HTML_SUFFIXES = (".html", ".htm")
PAGE_SUFFIXES = (*HTML_SUFFIXES, *PAGE_READERS)
READABLE = (*SHEET_READERS, *JSON_SUFFIXES, *PAGE_SUFFIXES)
SUFFIXES = (*READABLE, ".zip")
# The folders of a docs site's source that are no part of the site.
UNPUBLISHED = {"_drafts", "node_modules"}
CATEGORY_CHARACTERS = Category._meta.get_field("name").max_length or 0
SOURCE_CHARACTERS = Article._meta.get_field("source").max_length or 0
ROW_NUMBER = re.compile(r"\d{0,5}")
BAD_CATEGORY = f"A category needs a name of up to {CATEGORY_CHARACTERS} characters."


@dataclass(frozen=True)
class Entry:
    key: str  # the one that it asks for, until it is matched with the stored articles
    fields: dict[str, Any]  # only those that the file gives, so that the others stay as they are
    place: Place
    path: str = ""  # of its file, inside the upload, archive or folder
    lookalike: str = ""  # the key of an article that only a guess takes it for, or tells it from

    @property
    def is_page(self) -> bool:
        return PurePosixPath(self.path).suffix.lower() in PAGE_SUFFIXES

    @property
    def source(self) -> str:
        # A dump says so where an article was written here. A table's empty cell says nothing.
        if self.fields.get("source") or {"source", edits.DUMPED} <= self.fields.keys():
            return self.fields["source"]
        name = f"{self.path}#{self.place.sheet}" if self.place.sheet else self.path
        return limits.UNSTORABLE.sub("", name)[-SOURCE_CHARACTERS:]


def read_articles(
    paths: Iterable[Path],
    problems: Problems,
    layouts: Layouts | None = None,
    *,
    root: Path | None = None,
    pictures: Gatherer | None = None,
) -> list[Entry]:
    """`root` is the folder that holds the files.

    `layouts` brings the columns that an admin chose, and is left with how each table was read.
    `pictures` is left with those that the articles show.
    """
    layouts, pictures = {} if layouts is None else layouts, pictures or Gatherer()
    entries: dict[object, Entry] = {}
    for row, path in _every_row(_files(paths, root, problems), problems, layouts, pictures):
        with problems.collect():
            entry = _entry(row, path, problems)
            if (first := entries.setdefault(_identity(entry), entry)) is entry:
                continue
            if "key" in entry.fields:
                raise BadFile(entry.place, f"The key “{entry.key}” is also used at {first.place}.")
            problems.warn(entry.place, "An article that is given twice is imported once.")
    return _keyed_by_id(list(entries.values()))


def article_fields(article: Article) -> dict[str, Any]:
    return article.as_fields()


def _identity(entry: Entry) -> object:
    """Titles and ids may repeat, but a key names one article in each language."""
    if "key" in entry.fields:
        return entry.key, entry.fields.get("locale", "")
    return entry.fields["title"], edits.digest(sorted(entry.fields.items()))


def _keyed_by_id(entries: list[Entry]) -> list[Entry]:
    """A table's ids make its keys, unless they are only row numbers."""
    with_ids = [entry for entry in entries if "key" not in entry.fields and entry.fields.get("source_id")]
    tables = {entry.source for entry in with_ids if not ROW_NUMBER.fullmatch(entry.fields["source_id"])}
    return [
        replace(entry, key=entry.fields.get("key") or entry.fields.get("source_id") or entry.key)
        if entry.source in tables
        else entry
        for entry in entries
    ]


def _files(paths: Iterable[Path], root: Path | None, problems: Problems) -> Iterator[tuple[Path, Path]]:
    """Each file to read, with the folder or unpacked archive that it belongs to."""
    for path in paths:
        if path.suffix.lower() == ".css":  # The pages that link it read it.
            continue
        if path.suffix.lower() != ".zip":
            yield path, root or path.parent
            continue
        with problems.collect(), archives.unpacked(path, problems) as folder:
            inside = list(files_under(folder))
            wanted = [file for file in inside if _is_article_file(file.relative_to(folder))]
            if not wanted:
                raise BadFile(
                    Place(path), f"The archive holds no file of these kinds: {', '.join(READABLE)}."
                )
            if others := sorted({*inside} - {*wanted}):
                names = quoted([file.relative_to(folder).as_posix() for file in others])
                problems.warn(Place(path), f"These files are not articles, and are skipped: {names}.")
            yield from ((file, folder) for file in wanted)


def _is_article_file(path: Path) -> bool:
    return path.suffix.lower() in READABLE and UNPUBLISHED.isdisjoint(path.parts)


def _every_row(
    files: Iterable[tuple[Path, Path]], problems: Problems, layouts: Layouts, pictures: Gatherer
) -> Iterator[tuple[Row, str]]:
    """Each with the path of its file."""
    exports = Exports(problems, layouts)
    for path, folder in files:
        for row in _read_file(path, folder, problems, exports, pictures):
            if isinstance(row, Listed):
                exports.hold(row, path.relative_to(folder).as_posix())
            else:
                yield row, path.relative_to(folder).as_posix()
    yield from exports.release()


def _read_file(
    path: Path, folder: Path, problems: Problems, exports: Exports, pictures: Gatherer
) -> list[Row]:
    read = []
    with problems.collect():
        faults = len(problems.errors)
        # All of them first, so that a file that breaks half-way gives nothing.
        rows = list(_rows(path, folder, problems, exports))
        if not rows and len(problems.errors) == faults and path not in exports.files:
            problems.warn(Place(path), f"{path.name} gives no articles.")
        for row in rows:
            with problems.collect():
                if "body" in row:
                    row["body"] = pictures.gather(_body(row, problems), row.place, folder, problems)
                read.append(row)
    return read


def _body(row: Row, problems: Problems) -> str:
    """A dump keeps the comments that an admin typed. They are taken out wherever the body is shown."""
    if row.get(DUMPED):
        return row.text("body")
    return html.seen_in_markdown(row.text("body"), row.place, problems)


def _rows(path: Path, folder: Path, problems: Problems, exports: Exports) -> Iterator[Row]:
    suffix = path.suffix.lower()
    if suffix in SHEET_READERS:
        yield from tables.read_sheets(SHEET_READERS[suffix](path, problems), problems, exports.layouts)
    elif suffix in JSON_SUFFIXES:
        contents = documents.read(path, problems)
        exports.note(path, contents)
        yield from tables.read_records(contents.records, problems, exports.layouts)
    elif suffix in HTML_SUFFIXES:
        yield html.read_html(path, problems, folder)
    elif suffix in PAGE_READERS:
        yield PAGE_READERS[suffix](path, problems)
    elif suffix == ".doc":
        raise BadFile(Place(path), word.OLD_FORMAT)
    else:
        kind = f"{path.suffix} files" if path.suffix else "files with no extension"
        raise BadFile(Place(path), f"Articles cannot be read from {kind}. Use one of {', '.join(SUFFIXES)}.")


def _entry(row: Row, path: str, problems: Problems) -> Entry:
    fields: dict[str, Any] = {
        **{name: row.text(name).strip() for name in ("key", "title", "problem_type", "feature", "category")},
        "body": edits.tidy_body(row.text("body")),
        "examples": row.texts("examples"),
        "audience": row.choice("audience", Audience.values, default=""),
        "status": row.choice("status", Article.Status.values, default=""),
    }
    if not fields["title"]:
        raise BadFile(row.place_of("title"), "An article needs a title.")
    if len(fields["category"]) > CATEGORY_CHARACTERS:
        raise BadFile(row.place_of("category"), BAD_CATEGORY)
    article = Article(**{name: value for name, value in fields.items() if value and name != "category"})
    article.key = article.key or keys.key_from(article.title)
    with row.validating():
        article.full_clean(exclude=["product"], validate_unique=False, validate_constraints=False)
    # An empty cell clears its field, but is never a reason to publish.
    unsaid = [name for name in ("key", "audience", "status") if not fields[name]]
    given = {name: value for name, value in fields.items() if name in row and name not in unsaid}
    if dumped := row.text(edits.DUMPED):
        given[edits.DUMPED] = dumped
    return Entry(article.key, given | _origin(row, problems), row.place_of("key"), path)


def _origin(row: Row, problems: Problems) -> dict[str, str]:
    """Other tools use these names too, so a value that does not fit is no reason to refuse the article."""
    origin = {}
    for name in ("source", "source_id", "source_url", "locale"):
        try:
            if name in row:
                text = normalize_locale(row.text(name)) if name == "locale" else row.text(name).strip()
                origin[name] = Article._meta.get_field(name).clean(text, None)  # type: ignore[union-attr]
        except (BadFile, ValidationError) as error:
            cause = error.cause if isinstance(error, BadFile) else " ".join(error.messages)
            problems.warn(row.place_of(name), f"The {name} is ignored. {cause}")
    return origin
