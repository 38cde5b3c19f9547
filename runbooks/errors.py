from collections.abc import Iterator
from dataclasses import dataclass

from support.errors import Refused

Causes = Iterator[tuple[str, str]]  # a field, and what is wrong with it


@dataclass(frozen=True)
class StepError:
    """`place` counts steps from 0, and is None for the list as a whole. `field` is as authors write it."""

    cause: str
    place: int | None = None
    step_id: str = ""
    field: str = ""

    def __str__(self) -> str:
        if self.place is None:
            return self.cause
        name = f" (“{self.step_id[:100]}”)" if self.step_id else ""
        return f"Step {self.place + 1}{name}: {self.cause}"


class BadSteps(Refused):
    def __init__(self, errors: list[StepError]) -> None:
        super().__init__("\n".join(map(str, errors)))
        self.errors = errors
