"""JSON and JSON Lines files: finds the articles, however they are wrapped."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

from knowledge.readers import columns, helpdesks, hiding, paging
from knowledge.readers.helpdesks import Record
from knowledge.readers.paging import Page
from knowledge.readers.sheets import MOST_ROWS, TOO_LONG
from support import files
from support.file_errors import BadFile, ErrorReport, Place
from support.rows import Row

NO_LIST = 'Expected a list of objects, such as [{"title": "…", "body": "…"}].'
LISTS = {"articles", "internal_articles", "translations", "data", "results", "items"}
OUTCOME = re.compile(r"ok|success\w*|complete\w*|done|true|\d+", re.I)  # of a request
SOMETHING = re.compile(r"\S")


@dataclass
class Contents:
    records: list[Record] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    sections: list[Row] = field(default_factory=list)


def read(path: Path, report: ErrorReport) -> Contents:
    contents = Contents()
    for document in _documents(files.read_text(path), path, report):
        for item in document if isinstance(document, list) else [document]:
            with report.collect():
                _gather(item, contents, Record(item.place), is_whole_file=item is document)
        if len(contents.records) > MOST_ROWS:
            raise BadFile(Place(path), TOO_LONG)
    return contents


def _documents(text: str, path: Path, report: ErrorReport) -> Iterator[Row | list[Row]]:
    """A script that saves an API's pages writes one after another, or one on each line."""
    is_lines = path.suffix.lower() != ".json"
    spans, is_broken = _spans(text, path)
    if is_broken and is_lines and not re.match(r"\s*(\[\s*\{|\{\s*\n\s+\")", text):
        yield from files.parse_json_lines(text, path, report)  # It names each invalid line.
        return
    line, counted = 1, 0
    for start, end in spans:
        line, counted = line + text.count("\n", counted, start), start
        if len(spans) == 1 or (is_broken and end == len(text)):
            # Padded, so that each object and error has its own line.
            whole = "\n" * (line - 1) + text[start:]
            is_one_line = is_lines and "\n" not in whole.rstrip()
            document = files.parse_json(whole, path, line=1 if is_one_line else None)
        else:
            document = files.parse_json(text[start:end], path, line=line)
        if isinstance(document, list):  # An empty row of a sheet may have become a null.
            document = [item for item in document if item is not None]
        if isinstance(document, Row) or document == [] or _is_list(document):
            yield document
        else:
            report.add(Place(path, line), files.ONE_OBJECT if is_lines else NO_LIST)


def _spans(text: str, path: Path) -> tuple[list[tuple[int, int]], bool]:
    """Where each value stands, and whether the last one is invalid."""
    decoder, end = json.JSONDecoder(parse_int=str), 0
    spans: list[tuple[int, int]] = []
    while found := SOMETHING.search(text, end):
        try:
            end = decoder.raw_decode(text, found.start())[1]
        except (ValueError, RecursionError):
            return [*spans, (found.start(), len(text))], True
        spans.append((found.start(), end))
        if len(spans) > MOST_ROWS:
            raise BadFile(Place(path), TOO_LONG)
    return spans, False


def _gather(item: Row, contents: Contents, around: Record, *, is_whole_file: bool = False) -> None:
    """`around` is what the wrappers have said so far of everything inside them."""
    item = _flattened(item)
    if helpdesks.is_section(item) and not _is_article(item) and not any(map(_holds_articles, item.values())):
        contents.sections.append(item)
    elif not _is_article(item) and (lists := _lists_in(item, is_whole_file)):
        contents.sections += [_tidied(row) for row in _rows(item.get("sections", item.get("section")))]
        if page := paging.page_of(item, lists[0]):
            contents.pages.append(page)
            if around.page:  # Whatever that wrapper counts, it is not articles.
                around.page.holds_pages = True
        for name in lists:
            inner = _wrapping(item, name, around)
            inner.page = page or around.page
            for child in _rows(item[name]):
                _gather(child, contents, inner, is_whole_file=is_whole_file and child is item[name])
    elif item:
        contents.records.append(record := around.around(item))
        if record.page and ("source_type" not in item or record.page.kind == "translations"):
            name = item.get("id") or f"{item.place.file} {len(contents.records)}"
            record.page.items.append(f"{name} {item.get('locale')}")


def _lists_in(item: Row, is_whole_file: bool) -> list[str]:
    names = [name for name, value in item.items() if _holds_articles(value)]
    if "title" in item:  # An article with no body still has its translations.
        names = [name for name in names if not name.startswith("translat")]
    names = names or [name for name in item if name in LISTS and (item[name] == [] or _rows(item[name]))]
    if not names and is_whole_file and "title" not in columns.guess(list(item)):
        names = [name for name in item if _is_list(item[name])][:1]  # whose fields an admin may choose
    sections_only = ["sections"] if _is_list(item.get("sections")) and not names else []
    return sorted(names, key=lambda name: (name not in LISTS, name == "translations")) or sections_only


def _wrapping(wrapper: Row, name: str, around: Record) -> Record:
    """{"internal": true, "articles": […]} and {"drafts": […]} speak for each of their articles."""
    said = Row(wrapper.place)
    for key, value in wrapper.items():
        is_outcome = key in ("status", "state") and OUTCOME.fullmatch(str(value))
        is_sideload = key == "user_segments" or value == [] or _holds_articles(value)
        if columns.is_about_readers(key) and not (is_outcome or is_sideload):
            said.set(key, value)
    for word in name.split("_"):
        if (switch := word.removesuffix("s")) in hiding.SWITCHES and _is_list(wrapper[name]):
            said.set(switch, True)
    inner = around.around(said)
    inner.desk = helpdesks.desk_of_list(wrapper, name) or around.desk
    return inner


def _flattened(item: Row) -> Row:
    item = _tidied(item)
    for name in [name for name in item if name in columns.FIELD_SETS and isinstance(item[name], Row)]:
        for key, value in _tidied(item.pop(name)).items():
            if key not in item:
                item.set(key, value)
            elif value != item[key] and columns.is_about_readers(key):
                item.set(f"{name}.{key}", value)
    return item


def _tidied(item: Row) -> Row:
    """A copy with its names in snake case, so that “isInternal” reads as is_internal."""
    spaced = Row(item.place)
    for name, value in item.items():
        spaced.put(columns.WORD_BREAK.sub(" ", name), value)
    return spaced.tidied()


def _holds_articles(value: Any) -> bool:
    return any(_is_article(row) or any(map(_holds_articles, row.values())) for row in _rows(value)[:5])


def _is_article(item: Row) -> bool:
    """A wrapper or a section may have a title and a description too."""
    names = tuple(name for name in item if name.lower() != "description" and not _rows(item[name]))
    return _make_an_article(names)


@lru_cache(maxsize=64)
def _make_an_article(names: tuple[str, ...]) -> bool:
    return columns.is_complete(columns.guess(names))


def _is_list(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, Row) for item in value)


def _rows(value: Any) -> list[Row]:
    if isinstance(value, list):
        return [item for item in value if isinstance(item, Row)]
    return [value] if isinstance(value, Row) else []
