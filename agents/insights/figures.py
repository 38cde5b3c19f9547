"""A whole divided into named parts, which is what most of the page shows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Part:
    key: str
    label: str
    count: int
    whole: int
    meaning: str = ""

    @property
    def percent(self) -> float:
        return 100 * self.count / self.whole if self.whole else 0

    @property
    def share(self) -> str:
        """Rounding never turns some into none, or most into all."""
        if 0 < self.percent < 1:
            return "<1%"
        return ">99%" if 99 < self.percent < 100 else f"{self.percent:.0f}%"


def divide(
    counts: Mapping[Any, int], labels: Iterable[tuple[str, Any]], meanings: Mapping[Any, str] | None = None
) -> list[Part]:
    """Returns a part for each of `labels`, in their order, even if its count is zero."""
    whole = sum(counts.values())
    return [
        Part(key, str(label), counts.get(key, 0), whole, meanings[key] if meanings else "")
        for key, label in labels
    ]
