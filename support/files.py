"""Reads text, YAML, JSON and JSON Lines files within the input limits."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import repeat
from pathlib import Path
from typing import Any, TypeVar

import yaml

from support import limits
from support.decoding import decode
from support.file_errors import BadFile, ErrorReport, Place, refused_at
from support.rows import Row

TOO_LARGE = f"The file is over the limit of {limits.IMPORT_BYTES // 2**20} MB."
ONE_OBJECT = 'Each line must hold one object, such as {"name": "value"}.'
NUMBER = re.compile(r"-?\d{1,18}(\.\d{1,18})?")
JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"?|[{}\n]')
WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}

Item = TypeVar("Item")


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise BadFile(Place(path), "There is no such file.")
        if path.stat().st_size > limits.IMPORT_BYTES:
            raise BadFile(Place(path), TOO_LARGE)
        return path.read_bytes()
    except OSError as error:
        raise BadFile(Place(path), f"The file cannot be read: {error.strerror}.") from error


def read_text(path: Path, decoder: Callable[[bytes], str] = decode) -> str:
    text = decoder(read_bytes(path))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadFile(Place(path, line), "There is a NUL character here. Save the file as UTF-8 text.")
    return text


def read_json_lines(path: Path, report: ErrorReport) -> Iterator[Row]:
    with report.collect():
        yield from parse_json_lines(read_text(path), path, report)


def read_each_line(path: Path, report: ErrorReport, read: Callable[[Row], Item], if_empty: str) -> list[Item]:
    """Returns what `read` makes of each line of a JSON Lines file, or refuses with every error."""
    items = []
    for row in read_json_lines(path, report):
        with report.collect(), refused_at(row.place):
            items.append(read(row.tidied()))
    report.refuse_if_any()
    if not items:
        raise BadFile(Place(path), if_empty)
    return items


def parse_json_lines(text: str, path: Path, report: ErrorReport) -> Iterator[Row]:
    """Each line's object; `row.place.line` is its number. Errors go to `report`, and reading goes on."""
    for number, line in enumerate(text.split("\n"), start=1):  # splitlines() would also split inside a string
        if line.strip():
            with report.collect():
                row = parse_json(line, path, line=number)
                if not isinstance(row, Row):
                    raise BadFile(Place(path, number), ONE_OBJECT)
                yield row


def parse_json(
    text: str, path: Path, scalar: Callable[[str], Any] | None = None, *, line: int | None = None
) -> Any:
    """`line` is the number of `text`, if that is one line of a file."""
    lines, number = repeat(line) if line else _object_lines(text), scalar or _scalar

    def as_row(pairs: list[tuple[str, Any]]) -> Row:
        row = Row(Place(path, next(lines)))
        for name, value in pairs:
            row.put(name, value)
        return row

    try:
        value = json.loads(text, object_pairs_hook=as_row, parse_int=number, parse_float=number)
    except json.JSONDecodeError as error:
        cause = f"This is not JSON: {error.msg.removesuffix(' at')} at column {error.colno}."
        hint = f" {ONE_OBJECT}" if line else ""
        raise BadFile(Place(path, line or error.lineno), cause + hint) from error
    except RecursionError:
        raise BadFile(Place(path, line), limits.TOO_DEEP) from None
    if limits.nested_too_deeply(value):
        raise BadFile(Place(path, line), limits.TOO_DEEP)
    return value


def _object_lines(text: str) -> Iterator[int]:
    """The line on which each object opens, in the order in which they close. The json module gives none."""
    line, opened = 1, []
    for token in JSON_TOKEN.finditer(text):
        if token[0] == "\n":
            line += 1
        elif token[0] == "{":
            opened.append(line)
        elif token[0] == "}":
            yield opened.pop()


def parse_yaml(text: str, path: Path, scalar: Callable[[str], Any] | None = None) -> Any:
    """Lists, Rows and scalars. Built from the parser's events, to stop at the first alias or deep level."""
    events = yaml.parse(text, Loader=yaml.SafeLoader)

    def build(event: yaml.Event, depth: int) -> Any:
        place = Place(path, _line(event))
        if isinstance(event, yaml.AliasEvent):
            raise BadFile(place, f"YAML aliases (*{event.anchor}) are refused. Write the value out.")
        if isinstance(event, yaml.ScalarEvent):
            return event.value if event.style or event.tag else (scalar or _scalar)(event.value)
        if depth > limits.NESTING_LEVELS:
            raise BadFile(place, limits.TOO_DEEP)
        if isinstance(event, yaml.SequenceStartEvent):
            return [build(item, depth + 1) for item in children()]
        row = Row(place)
        for name in children():
            if not isinstance(name, yaml.ScalarEvent):
                raise BadFile(place, "A field's name must be plain text; YAML aliases are refused.")
            row.put(name.value, build(next(events), depth + 1), _line(name))
        return row

    def children() -> Iterator[yaml.Event]:
        while not isinstance(event := next(events), yaml.CollectionEndEvent):
            yield event

    try:
        built = [build(event, 1) for event in events if isinstance(event, yaml.NodeEvent)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        hint = "Indent with plain spaces, and put quotes around text that has a colon."
        raise BadFile(Place(path, line), f"This is not valid YAML: {error.problem}. {hint}") from error
    except yaml.reader.ReaderError as error:
        place = Place(path, text.count("\n", 0, error.position) + 1)
        raise BadFile(place, f"YAML does not allow the character U+{error.character:04X}.") from error
    documents = [document for document in built if document is not None]
    if len(documents) > 1:
        raise BadFile(Place(path), "The file holds several YAML documents. Remove the --- between them.")
    return documents[0] if documents else None


def as_fields(parsed: Any, path: Path, expected: str = "YAML fields, one “name: value” on each line") -> Row:
    if not isinstance(parsed, Row | None):
        raise BadFile(Place(path, 1), f"Expected {expected}.")
    return (parsed or Row(Place(path, 1))).tidied()


def _line(event: yaml.Event) -> int | None:
    return event.start_mark.line + 1 if event.start_mark else None


def _scalar(written: str) -> Any:
    """A number or boolean only if it prints back as written, so 1.10, 007 and No stay text."""
    if NUMBER.fullmatch(written):
        number = float(written) if "." in written else int(written)
        return number if str(number) == written else written
    return WORDS.get(written, written)
