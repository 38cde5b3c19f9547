"""Which articles hold which codes, and where. They are kept in arrays, as BM25's terms are."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from knowledge.code_context import ABOUT_ERRORS
from knowledge.codes import Code, Kind, as_title, codes_of
from knowledge.terms import stems_of

# The hash of a code's key or of its family, and where it stands. A title's passage is -1.
MENTION = np.dtype([("key", np.int64), ("place", np.int8), ("kind", np.int8), ("passage", np.int32)])
_VERSION_WORDS = frozenset(stems_of("version release"))


class Place(IntEnum):
    TEXT = 1
    LINE_START = 2
    TITLE = 3  # or an example


@dataclass(frozen=True, slots=True)
class Held:
    """One article's codes."""

    mentions: bytes
    versions: int  # how many different ones it names
    topic: tuple[str, ...]  # the title's other words

    def passages_with(self, key: str) -> list[int]:
        """The numbers of the passages in which the code has its best place in the body."""
        found = np.frombuffer(self.mentions, MENTION)
        found = found[(found["key"] == hash(key)) & (found["passage"] >= 0)]
        return found["passage"][found["place"] == found["place"].max(initial=0)].tolist()


def family_key(family: str) -> str:
    return f"{family}?"


def held_by(title: str, examples: Iterable[str], passages: Sequence[str]) -> Held:
    found = list(_placed(title, examples, passages))
    mentions = []
    for code, place, passage in found:
        mentions.append((hash(code.key), place, code.kind, passage))
        for wider in code.wider:
            mentions.append((hash(f"{wider}*"), place, code.kind, passage))
        if code.family:
            mentions.append((hash(family_key(code.family)), place, code.kind, passage))
    versions = {code.key for code, _, _ in found if code.family == "v" and "." in code.key}
    topic = set(filter(str.isalpha, stems_of(title))) - _VERSION_WORDS
    return Held(np.array(mentions, MENTION).tobytes(), len(versions), tuple(sorted(topic)))


def _placed(
    title: str, examples: Iterable[str], passages: Sequence[str]
) -> Iterable[tuple[Code, Place, int]]:
    found = [(number, code) for number, passage in enumerate(passages) for code in codes_of(passage)]
    has_list = any(code.starts_line for _, code in found)
    lists_errors = has_list and any(map(ABOUT_ERRORS.search, [title, *passages]))
    for number, code in found:
        # Under "Error codes", whatever begins a row is one. Any other bare number is an amount or a count.
        is_listed = code.starts_line and lists_errors
        if is_listed and code.kind == Kind.MODEL:
            code = code._replace(kind=Kind.ERROR)
        if is_listed or not code.key.isdigit() or code.kind > Kind.NAME:
            yield code, Place.LINE_START if code.starts_line else Place.TEXT, number
    for code in codes_of(title):
        yield as_title(code), Place.TITLE, -1
    for code in codes_of("\n".join(examples)):
        if code.kind > Kind.NAME:
            yield code, Place.TITLE, -1


class Holders:
    """It is built anew after each edit, so building is one sort and has no loop over codes."""

    def __init__(self, articles: Sequence[Held]) -> None:
        found = np.frombuffer(b"".join(held.mentions for held in articles), MENTION)
        sizes = [len(held.mentions) // MENTION.itemsize for held in articles]
        order = np.argsort(found["key"], kind="stable")
        keys, rows = found["key"][order], np.repeat(np.arange(len(articles), dtype=np.int32), sizes)[order]
        # An article's mentions of a code count as the best of them.
        is_first = np.ones(len(keys), dtype=bool)
        is_first[1:] = (keys[1:] != keys[:-1]) | (rows[1:] != rows[:-1])
        firsts = np.flatnonzero(is_first)
        self._keys, self._rows = keys[firsts], rows[firsts]
        self._places = np.maximum.reduceat(found["place"][order], firsts)
        self._kinds = np.maximum.reduceat(found["kind"][order], firsts)

    def __contains__(self, key: str) -> bool:
        return len(self[key][0]) > 0

    def __getitem__(self, key: str) -> tuple[NDArray[np.int32], NDArray[np.int8], NDArray[np.int8]]:
        """The rows of the articles that hold it, with its place and its kind in each."""
        found = slice(self._keys.searchsorted(hash(key)), self._keys.searchsorted(hash(key), side="right"))
        return self._rows[found], self._places[found], self._kinds[found]
