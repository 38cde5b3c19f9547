from dataclasses import dataclass, field
from typing import Any, Literal

from django.db import models

from policies.expressions.paging import Path


class Verdict(models.TextChoices):
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


@dataclass(frozen=True)
class Outcome:
    """How a tool call ended. It is `unknown` only if it changes something and may have taken effect."""

    status: Literal["succeeded", "failed", "unknown"]
    result: Any = None  # JSON that is safe to store, with only the fields to keep
    error: str = ""
    verdict: Verdict = Verdict.INCONCLUSIVE  # by the tool's pass condition
    may_retry: bool = False  # It certainly did nothing: it never left, or was turned away with a 429.
    retry_after: int | None = None  # Seconds to wait, after a 429.
    pages: list[Path] = field(default_factory=list)  # These lists in the result are only a first page.
    links: list[str] = field(default_factory=list)  # The AI may pass these on.
