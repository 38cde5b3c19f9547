"""Cites a look-up's result as an article is cited.

A quote from a result is one or more of its fields, each with its name and its whole value.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from django.utils import timezone
from django.utils.text import capfirst

from agents.grounding.evidence import Evidence
from agents.grounding.quotes import find_quote
from agents.grounding.wording import plain
from agents.models import CallStatus, ToolCall
from support.redaction import redact

PREFIX = "look_up:"
FRESH_FOR = timedelta(minutes=10)
LONGEST_FIGURE = 40  # A longer value is prose, which says more than the figures in it.
NO_FACTS = ("escalate", "search_knowledge")

_TOKEN = re.compile(r"""\[\s*\]|\{\s*\}|\}|"(?:[^"\\]|\\.)*"|'[^']*'|[^\s,:;=`{}\[\]"]+""")
_ABBREVIATION = re.compile(r"\b(?:[kmgt]b|id|url|vat)\b")

Row = tuple[str | int, ...]  # This is the path to the innermost item of a list that a field is in.


@dataclass(frozen=True)
class Field:
    name: str
    value: Any  # It is a single value, or a list of them.
    row: Row

    def __str__(self) -> str:
        return redact(f"{self.label}: {self.text}".removeprefix(": "))

    @property
    def label(self) -> str:
        words = re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]+", " ", self.name).lower()
        return capfirst(_ABBREVIATION.sub(lambda found: found[0].upper(), words))

    @property
    def text(self) -> str:
        items = self.value if isinstance(self.value, list) else [self.value]
        words = (("yes" if each else "no") if isinstance(each, bool) else each for each in items)
        return ", ".join(str(each) for each in words if each not in (None, {})) or "none"

    def is_used_in(self, reply: str) -> bool:
        if plain(self.text) in plain(reply):
            return True
        alone = Evidence(lookups=[{self.name: self.value}])
        return len(self.text) <= LONGEST_FIGURE and alone.looked_up_a_figure_of(reply)


@dataclass(frozen=True)
class LookUpQuote:
    call: ToolCall
    fields: list[Field]

    @property
    def citation(self) -> dict[str, str]:
        quote = "; ".join(dict.fromkeys(map(str, self.fields)))
        return {"key": key_of(self.call), "title": self.call.description, "quote": quote}

    def as_used_in(self, reply: str) -> "LookUpQuote":
        """A result is not the customer's to read, so they are shown only what the reply tells them."""
        return replace(self, fields=[each for each in self.fields if each.is_used_in(reply)])


def key_of(call: ToolCall) -> str:
    return f"{PREFIX}{call.tool_key}"


def is_look_up(citation: Mapping[str, str]) -> bool:
    return citation["key"].startswith(PREFIX)


def has_facts(call: ToolCall) -> bool:
    """A check's result is only for the desk."""
    is_a_check = call.source in (ToolCall.Source.CHECK, ToolCall.Source.WATCH)
    is_a_look_up = call.read_only and not is_a_check and call.tool_key not in NO_FACTS
    return is_a_look_up and call.status == CallStatus.SUCCEEDED


def still_true(calls: Sequence[ToolCall], *, last_fix: datetime | None) -> list[ToolCall]:
    """Returns the look-ups that are recent, have not been made again, and came after every fix and change."""
    changes = [call.started_at for call in calls if not call.read_only]
    since = max(filter(None, [timezone.now() - FRESH_FOR, last_fix, *changes]))
    latest = {
        (each.tool_key, json.dumps(each.arguments, sort_keys=True)): each for each in calls if has_facts(each)
    }
    return [call for call in latest.values() if call.finished_at and call.finished_at >= since]


def find(quote: str, call: ToolCall) -> LookUpQuote | None:
    """Spacing, quotation marks and escaping may differ, and fields may be left out. Values may not differ."""
    if isinstance(call.result, str):  # A service may answer in plain text, which is quoted as a passage is.
        passage = find_quote(quote, redact(call.result))
        return LookUpQuote(call, [Field("", passage, ())]) if passage else None
    fields = list(fields_of(call.result))
    # The model is shown the result as a JSON string, and may copy that string's backslashes.
    for text in (quote, quote.replace('\\"', '"').replace("\\\\", "\\")):
        found = [_match(tokens, fields) for tokens in _objects(text)]
        if None not in found and (matched := [each for part in found for each in part or ()]):
            return LookUpQuote(call, matched)
    return None


def fields_of(value: Any, name: str = "", path: Row = (), row: Row = ()) -> Iterator[Field]:
    if isinstance(value, dict) and value:
        for key, each in value.items():
            yield from fields_of(each, key, (*path, key), row)
    elif isinstance(value, list) and any(isinstance(each, dict | list) for each in value):
        for number, each in enumerate(value):
            yield from fields_of(each, name, (*path, number), (*path, number))
    else:
        yield Field(name, value, row)


def _match(tokens: list[str], fields: list[Field]) -> list[Field] | None:
    """The fields of one object must come from one item of a list, or one charge could take another's date."""
    named = [each for each in fields if not each.name or _token(each.name) in tokens]
    written = [(each, _as_shown(each)) for each in named]
    for row in dict.fromkeys([*(each.row for each in named), ()]):
        in_reach = [(each, run) for each, run in written if run and row[: len(each.row)] == each.row]
        if (matched := _read(tokens, in_reach)) is not None:
            return matched
    return None


def _read(tokens: list[str], written: list[tuple[Field, list[str]]]) -> list[Field] | None:
    matched, at = [], 0
    while at < len(tokens):
        field, run = next(
            ((each, run) for each, run in written if tokens[at : at + len(run)] == run), (None, [])
        )
        if field is None:
            return None
        matched.append(field)
        at += len(run)
    return matched


def _as_shown(field: Field) -> list[str]:
    """The model saw the result redacted."""
    text = json.dumps({field.name: field.value} if field.name else field.value, ensure_ascii=False)
    return [token for tokens in _objects(redact(text)) for token in tokens]


def _objects(text: str) -> Iterator[list[str]]:
    """Yields the names and values of each object. A nested object's own name is dropped."""
    tokens: list[str] = []
    for found in _TOKEN.finditer(text):
        if found[0] == "}":
            yield tokens
            tokens = []
        elif not re.match(r"\s*:[\s\[]*\{(?!\s*\})", text[found.end() : found.end() + 40]):
            tokens.append(_token(found[0]))
    yield tokens


def _token(written: str) -> str:
    if written[:1] in ("'", '"'):
        try:
            written = json.loads(written)
        except ValueError:
            written = written[1:-1]
    elif written[:1] in ("[", "{"):
        return written[0] + written[-1]
    return re.sub(r"^(-?\d+)\.0$", r"\1", " ".join(written.casefold().split()))
