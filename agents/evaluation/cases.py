"""Reads a cases file: what a customer wrote, and the article that answers it."""

from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated

from pydantic import Field

from support import files, limits
from support.errors import Refused
from support.file_errors import ErrorReport
from support.models import Product
from support.rows import Row
from support.schemas import Schema, Text, message
from tickets.models import HandoffReason

CASES_FILE = "cases.jsonl"
SHAPE = '{"text": "...", "expected": "article key"}, with null for expected when no article answers it'
# These say nothing of how well the AI diagnoses. A refusal or a garbled answer does, so it is a miss.
UNSCORED_REASONS = {HandoffReason.PROVIDER_FAILED, HandoffReason.INTERNAL_ERROR}


@dataclass(frozen=True)
class Case:
    line: int | None
    text: str
    expected: str | None


class CaseFields(Schema):
    text: Annotated[str, message("text")] = Field(description=f"“text” is missing. A case is {SHAPE}.")
    expected: Text = Field(description=f"“expected” is missing. A case is {SHAPE}.")


def read_cases(path: Path, product: Product, report: ErrorReport, *, unusable: str = "miss") -> list[Case]:
    """`unusable` ends the warning about cases whose article the AI cannot cite."""
    keys = set(product.articles.values_list("key", flat=True))
    usable = set(product.articles.retrievable().values_list("key", flat=True))

    def read(row: Row) -> Case:
        fields = CaseFields.read(row)
        require_article(fields.expected, keys)
        if fields.expected and fields.expected not in usable:
            report.warn(
                row.place, f"“{fields.expected}” is not public and validated, so its cases {unusable}."
            )
        return Case(row.place.line, fields.text, fields.expected or None)

    return files.read_each_line(path, report, read, f"There are no cases here. Each line holds {SHAPE}.")


def subject_of(text: str) -> str:
    return " ".join(text.partition("\n")[0][: limits.SUBJECT_CHARACTERS].split())


def require_article(expected: str, keys: set[str]) -> None:
    """An empty key stands for no article."""
    if expected and expected not in keys:
        hint = "".join(f" Did you mean “{key}”?" for key in get_close_matches(expected[:200], keys, n=1))
        raise Refused(f"No article has the key “{expected[:200]}”.{hint}")
