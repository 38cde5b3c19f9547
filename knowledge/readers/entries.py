"""Checks every file's rows in the same way, and makes entries of them."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from django.core.exceptions import ValidationError
from pydantic import Field

from knowledge.models import Article, Audience, edits, keys
from knowledge.models.articles import normalize_locale
from knowledge.readers.formats import read_rows
from knowledge.readers.images import Gatherer
from knowledge.readers.layouts import ROW_NUMBER, Layouts
from support import limits
from support.file_errors import BadFile, ErrorReport, Place
from support.models import Category
from support.rows import Row, as_text
from support.schemas import Schema, Text, Texts, one_of, read_with

CATEGORY_CHARACTERS = Category._meta.get_field("name").max_length or 0
SOURCE_CHARACTERS = Article._meta.get_field("source").max_length or 0
BAD_CATEGORY = f"A category needs a name of up to {CATEGORY_CHARACTERS} characters."


@dataclass(frozen=True)
class Entry:
    key: str  # the one that it asks for, until it is matched with the stored articles
    fields: dict[str, Any]  # only those that the file gives, so that the others stay as they are
    place: Place
    path: str = ""  # of its file, inside the upload, archive or folder
    is_page: bool = False  # a whole file, and no row of a table
    lookalike: str = ""  # the key of an article that only a guess takes it for, or tells it from

    @property
    def source(self) -> str:
        # A dump says so where an article was written here. A table's empty cell says nothing.
        if self.fields.get("source") or {"source", edits.DUMPED} <= self.fields.keys():
            return self.fields["source"]
        name = f"{self.path}#{self.place.sheet}" if self.place.sheet else self.path
        return limits.UNSTORABLE.sub("", name)[-SOURCE_CHARACTERS:]


def read_articles(
    paths: Iterable[Path],
    report: ErrorReport,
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
    for row, path, is_page in read_rows(paths, root, report, layouts, pictures):
        with report.collect():
            entry = _entry(row, path, is_page, report)
            if (first := entries.setdefault(_identity(entry), entry)) is entry:
                continue
            if "key" in entry.fields:
                raise BadFile(entry.place, f"The key “{entry.key}” is also used at {first.place}.")
            report.warn(entry.place, "An article that is given twice is imported once.")
    return _keyed_by_id(list(entries.values()))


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


class ArticleFields(Schema):
    key: Text = ""
    title: Text = Field(min_length=1, description="An article needs a title.")
    problem_type: Text = ""
    feature: Text = ""
    category: Text = Field("", max_length=CATEGORY_CHARACTERS, description=BAD_CATEGORY)
    body: Annotated[str, read_with(lambda value, name: edits.tidy_body(as_text(value, name)))] = ""
    examples: Texts = []
    audience: Annotated[str, one_of(Audience.values)] = ""
    status: Annotated[str, one_of(Article.Status.values)] = ""


def _entry(row: Row, path: str, is_page: bool, report: ErrorReport) -> Entry:
    fields = ArticleFields.read(row).model_dump()
    article = Article(**{name: value for name, value in fields.items() if value and name != "category"})
    article.key = article.key or keys.key_from(article.title)
    with row.validating():
        article.full_clean(exclude=["product"], validate_unique=False, validate_constraints=False)
    # An empty cell clears its field, but is never a reason to publish.
    unsaid = [name for name in ("key", "audience", "status") if not fields[name]]
    given = {name: value for name, value in fields.items() if name in row and name not in unsaid}
    if dumped := row.text(edits.DUMPED):
        given[edits.DUMPED] = dumped
    return Entry(article.key, given | _origin(row, report), row.place_of("key"), path, is_page)


def _origin(row: Row, report: ErrorReport) -> dict[str, str]:
    """Other tools use these names too, so a value that does not fit is no reason to refuse the article."""
    origin = {}
    for name in ("source", "source_id", "source_url", "locale"):
        try:
            if name in row:
                text = normalize_locale(row.text(name)) if name == "locale" else row.text(name).strip()
                origin[name] = Article._meta.get_field(name).clean(text, None)  # type: ignore[union-attr]
        except (BadFile, ValidationError) as error:
            cause = error.cause if isinstance(error, BadFile) else " ".join(error.messages)
            report.warn(row.place_of(name), f"The {name} is ignored. {cause}")
    return origin
