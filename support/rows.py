"""One set of named fields from a file, which remembers where each stood."""

import json
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from difflib import get_close_matches
from typing import Any

from django.core.exceptions import ValidationError

from support import limits
from support.file_errors import BadFile, ErrorReport, Place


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
        """For a value that was worked out, and so stands on no line of its own."""
        self[name], self.lines[name] = value, None

    def place_of(self, name: str) -> Place:
        return replace(self.place, line=self.lines.get(name) or self.place.line)

    def tidied(self) -> "Row":
        """With “Problem Type” as problem_type."""
        row = Row(self.place)
        for name, value in self.items():
            row.put("_".join(name.lower().replace("-", " ").split()), value, self.lines[name])
        return row

    def text(self, name: str) -> str:
        return self._as_text(name, self.get(name))

    def texts(self, name: str) -> list[str]:
        """From a list, or from text with one item on each line."""
        value = self.get(name)
        items = value if isinstance(value, list) else self.text(name).splitlines()
        return [text for item in items if (text := self._as_text(name, item).strip())]

    def number(self, name: str) -> str:
        """Still as text, so that a model's integer field refuses 1.5 instead of rounding it."""
        value = self.text(name).strip()
        if not re.fullmatch(r"-?\d*\.?\d+(e-?\d+)?", value):
            raise BadFile(self.place_of(name), f"{name} must be a number, such as 2 or 0.75, not “{value}”.")
        return value

    def choice(self, name: str, choices: Collection[str], *, default: str) -> str:
        value = self.text(name).strip()
        if value and value.lower() not in choices:
            raise BadFile(self.place_of(name), f"{name} is “{value}”; use one of {', '.join(choices)}.")
        return value.lower() or str(default)

    def section(self, name: str) -> "Row":
        if not isinstance(self[name], Row):
            raise BadFile(self.place_of(name), f"{name} must be a set of “name: value” fields.")
        return self[name].tidied()

    def meant_by(self, unknown: str, known: Collection[str]) -> str | None:
        """The missing field that an unknown one looks like."""
        missing = [name for name in known if name not in self]
        return next(iter(get_close_matches(unknown, missing, n=1, cutoff=0.7)), None)

    def allow_only(self, known: Collection[str], report: ErrorReport) -> None:
        for name in self:
            if name not in known:
                meant = self.meant_by(name, known)
                hint = f"Did you mean “{meant}”?" if meant else f"The fields are {', '.join(known)}."
                report.add(self.place_of(name), f"“{name}” is not a field. {hint}")

    @contextmanager
    def validating(self) -> Iterator[None]:
        """Gives a model's validation error the line that its value came from."""
        try:
            yield
        except ValidationError as error:
            causes = {name: " ".join(messages) for name, messages in error.message_dict.items()}
            cause = " ".join(f"{name}: {text}".removeprefix("__all__: ") for name, text in causes.items())
            raise BadFile(self.place_of(next(iter(causes))), cause) from error

    def _as_text(self, name: str, value: Any) -> str:
        if isinstance(value, dict | list):
            hint = "In YAML, put quotes around text that has a colon or starts with a bracket."
            raise BadFile(self.place_of(name), f"{name} has a list or fields where text belongs. {hint}")
        text = "" if value is None else value if isinstance(value, str) else json.dumps(value)
        if limits.UNSTORABLE.search(text):
            raise BadFile(self.place_of(name), f"{name} contains a NUL or an invalid Unicode character.")
        return text
