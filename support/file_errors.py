"""Errors in files that people wrote: each with its file, line and cause, and all reported together."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from support.errors import Refused

MOST_REPORTED = 20


@dataclass(frozen=True)
class Place:
    file: Path
    line: int | None = None
    row: int | None = None  # as a spreadsheet numbers it
    sheet: str = ""

    def __str__(self) -> str:
        parts = [
            str(self.file),
            self.sheet and f"sheet “{self.sheet}”",
            self.line and f"line {self.line}",
            self.row and self.row != self.line and f"row {self.row}",
        ]
        return ", ".join(part for part in parts if part)


class BadFile(Refused):
    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(f"{place}: {cause}")
        self.place, self.cause = place, cause


@contextmanager
def refused_at(place: Place) -> Iterator[None]:
    """Gives a refusal its place in a file, unless it has one."""
    try:
        yield
    except BadFile:
        raise
    except Refused as refusal:
        raise BadFile(place, str(refusal)) from refusal


class ErrorReport:
    def __init__(self) -> None:
        self.errors: list[str] = []
        self.warnings: list[str] = []
        self._warned: set[str] = set()
        self._renamed: dict[str, str] = {}

    def rename(self, temporary: str, known: str) -> None:
        """From now on, messages call a temporary folder by the name that the user knows."""
        self._renamed[temporary] = self.shown(known)

    def shown(self, place_or_message: object) -> str:
        text = str(place_or_message)
        for temporary, known in self._renamed.items():
            text = text.replace(temporary, known)
        return text

    def add(self, place: Place, cause: str) -> None:
        self._keep(BadFile(place, cause))

    def warn(self, place: Place, cause: str) -> None:
        """Only the first place is named, however many rows share the cause."""
        if cause not in self._warned:
            self._warned.add(cause)
            self.warnings.append(self.shown(f"{place}: {cause}"))

    @contextmanager
    def collect(self) -> Iterator[None]:
        """An error ends this block alone, so that the next row or file is still checked."""
        try:
            yield
        except BadFile as error:
            self._keep(error)

    def refuse_if_any(self) -> None:
        if self.errors:
            raise Refused("\n".join(self.errors))

    def _keep(self, error: BadFile) -> None:
        self.errors.append(self.shown(error))
        if len(self.errors) == MOST_REPORTED:
            raise Refused("\n".join([*self.errors, f"Stopped after {MOST_REPORTED} errors."]))
