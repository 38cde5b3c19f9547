"""One set of named fields from a file, which remembers where each stood."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from django.core.exceptions import ValidationError

from support import limits
from support.errors import Refused
from support.file_errors import BadFile, Place, refused_at

QUOTE_TEXT = "In YAML, put quotes around text that has a colon or starts with a bracket."


class InvalidPart(ValidationError):
    """An error inside a model's JSON field. `path` holds the names and indexes that lead to the part."""

    def __init__(self, message: str, path: Sequence[str | int]) -> None:
        super().__init__(message)
        self.path = path


class Row(dict[str, Any]):
    def __init__(self, place: Place) -> None:
        self.place = place
        self.lines: dict[str, int | None] = {}

    def put(self, name: str, value: Any, line: int | None = None) -> None:
        if name in self:
            raise BadFile(replace(self.place, line=line or self.place.line), f"“{name}” is given twice.")
        self[name] = value
        self.lines[name] = line

    def set(self, name: str, value: Any) -> None:
        """Sets a computed value, which has no line of its own."""
        self[name], self.lines[name] = value, None

    def place_of(self, name: str) -> Place:
        return replace(self.place, line=self.lines.get(name) or self.place.line)

    def place_of_part(self, name: str, path: Sequence[str | int]) -> Place:
        """Follows the path into the field's value, for as far as the file has it."""
        place, value = self.place_of(name), self.get(name)
        with suppress(LookupError, TypeError):
            for step in path:
                place = value.place_of(str(step)) if isinstance(value, Row) else place
                value = value[step]  # type: ignore[index]
        return place

    def tidied(self) -> "Row":
        """A copy in which a name such as “Problem Type” reads problem_type."""
        row = Row(self.place)
        for name, value in self.items():
            row.put("_".join(name.lower().replace("-", " ").split()), value, self.lines[name])
        return row

    def text(self, name: str) -> str:
        with refused_at(self.place_of(name)):
            return as_text(self.get(name), name)

    def texts(self, name: str) -> list[str]:
        with refused_at(self.place_of(name)):
            return as_texts(self.get(name), name)

    @contextmanager
    def validating(self) -> Iterator[None]:
        """Gives a model's validation error the line that its value came from."""
        try:
            yield
        except ValidationError as error:
            causes = {name: " ".join(messages) for name, messages in error.message_dict.items()}
            cause = " ".join(f"{name}: {text}".removeprefix("__all__: ") for name, text in causes.items())
            name, (first, *_) = next(iter(error.error_dict.items()))
            raise BadFile(self.place_of_part(name, getattr(first, "path", ())), cause) from error


def as_text(value: Any, name: str) -> str:
    """A number or a boolean is read as it was written, and a missing value as empty."""
    if isinstance(value, dict | list):
        raise Refused(f"{name} has a list or fields where text belongs. {QUOTE_TEXT}")
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
    if limits.UNSTORABLE.search(text):
        raise Refused(f"{name} contains a NUL or an invalid Unicode character.")
    return text


def as_texts(value: Any, name: str) -> list[str]:
    """Reads a list, or text with one item on each line."""
    items = value if isinstance(value, list) else as_text(value, name).splitlines()
    return [text for item in items if (text := as_text(item, name).strip())]
