"""Turns files into unsaved articles. A reader yields rows, and every row is checked in the same way."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt

from knowledge.models import Article, Audience
from support import files
from support.problems import BadFile, Place, Problems
from support.rows import Row

FIELDS = ("key", "title", "body", "examples", "problem_type", "feature", "category", "audience", "status")
# Other tools' ways to hide a page. Ignoring one would publish the article.
HIDING_FIELD = re.compile(r"draft|hidden|internal|private|public|published|staff|unlisted|visib(le|ility)")
FRONT_MATTER = re.compile(r"(\s*^---[ \t]*\n.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
BROKEN_FRONT_MATTER = re.compile(rf"\s*(\+\+\+|[-–—]+\s*\n[\w -]+:|({'|'.join(FIELDS)}):)")

_markdown = MarkdownIt("commonmark").disable("inline")


@dataclass(frozen=True)
class Entry:
    article: Article
    category: str
    place: Place


def read_articles(paths: Iterable[Path], problems: Problems) -> list[Entry]:
    entries: dict[str, Entry] = {}
    for path in paths:
        with problems.collect():
            for row in _reader_for(path)(path, problems):
                with problems.collect():
                    entry = _entry(row.tidied(), problems)
                    key = entry.article.key
                    if (first := entries.setdefault(key, entry)) is not entry:
                        raise BadFile(entry.place, f"The key “{key}” is also used at {first.place}.")
    return list(entries.values())


def article_fields(article: Article) -> dict[str, Any]:
    """The article as a file would give it."""
    fields = {name: getattr(article, name) for name in FIELDS if name != "category"}
    category = article.category.name if article.category else ""
    return fields | {"body": _tidy_body(article.body), "category": category}


def read_markdown(path: Path, problems: Problems) -> Iterator[Row]:
    text = files.read_text(path)
    if front := FRONT_MATTER.match(text):
        row = files.parse_yaml_fields(front[1], path)
        text = text[front.end() :]
    elif BROKEN_FRONT_MATTER.match(text):
        raise BadFile(Place(path, 1), "Front matter must be YAML between two lines of ---.")
    else:
        row = Row(Place(path, 1))
    if not row.text("title").strip():
        heading, text = _split_heading(text)
        name = " ".join(re.split(r"[-_\s]+", path.stem)).strip()
        row["title"], row.lines["title"] = heading or name[:1].upper() + name[1:], None
    if text.strip():
        row.put("body", text)
    yield row


READERS: dict[str, Callable[[Path, Problems], Iterator[Row]]] = {
    ".md": read_markdown,
    ".markdown": read_markdown,
    ".jsonl": files.read_json_lines,
    ".ndjson": files.read_json_lines,
}


def _reader_for(path: Path) -> Callable[[Path, Problems], Iterator[Row]]:
    if reader := READERS.get(path.suffix.lower()):
        return reader
    kind = f"{path.suffix} files" if path.suffix else "files with no extension"
    raise BadFile(Place(path), f"Articles cannot be read from {kind}. Use one of {', '.join(READERS)}.")


def _split_heading(text: str) -> tuple[str, str]:
    """The first heading, and the text without it if that is where the text starts."""
    tokens = _markdown.parse(text.replace("\N{NO-BREAK SPACE}", " "))
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            rest = text.split("\n")[token.map[1] :] if index == 0 and token.map else [text]
            return tokens[index + 1].content, "\n".join(rest)
    return "", text


def _entry(row: Row, problems: Problems) -> Entry:
    _check_names(row, problems)
    article = Article(
        **{name: row.text(name).strip() for name in ("key", "title", "problem_type", "feature")},
        body=_tidy_body(row.text("body")),
        examples=row.texts("examples"),
        audience=row.choice("audience", Audience.values, default=Audience.PUBLIC),
        status=row.choice("status", Article.Status.values, default=Article.Status.VALIDATED),
    )
    if not article.title:
        raise BadFile(row.place_of("title"), "An article needs a title.")
    with row.validating():
        article.full_clean(exclude=["product"], validate_unique=False, validate_constraints=False)
    return Entry(article, row.text("category").strip(), row.place_of("key"))


def _check_names(row: Row, problems: Problems) -> None:
    for name in row:
        if name in FIELDS:
            continue
        place = row.place_of(name)
        if meant := row.meant_by(name, FIELDS):
            problems.add(place, f"“{name}” is not a field. Did you mean “{meant}”?")
        elif HIDING_FIELD.fullmatch(name.removeprefix("is_").removesuffix("_only")) and not (
            row.text("audience") or row.text("status")
        ):
            problems.add(place, f"“{name}” is not a field. Say who may see this with audience or status.")
        else:
            problems.warn(place, f"“{name}” is not a field of an article, and is ignored.")


def _tidy_body(body: str) -> str:
    """The first line keeps its indent, which in Markdown can make it code."""
    return re.sub(r"\A\s*\n", "", files.unix_lines(body).rstrip())
