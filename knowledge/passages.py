"""Cuts an article's body into passages that can be quoted as they stand."""

import re
from collections.abc import Callable, Sequence
from itertools import islice

from knowledge.outline import Outline, Span

MAX_WORDS = 150
MAX_CHARACTERS = 1200
# An unbroken run, such as a long URL, stays whole up to this length.
MAX_RUN = 2400
# How much of one article a reasoner is given.
MAX_WINDOW = 6000

_CJK = "\u3040-\u30ff\u3400-\u9fff"
# These scripts have no spaces, and a character carries about as much as a word.
_WORD = re.compile(rf"[{_CJK}]|[^\s{_CJK}]+")
_SPACE = re.compile(r"\s")
_NON_SPACE = re.compile(r"\S")
# The best kind of boundary comes first. Each match ends where a passage may end.
_BOUNDARIES = [
    re.compile(r"\n(?=#{1,6} )"),
    re.compile(r"\n[ \t\r]*\n"),
    re.compile(r"\n"),
    re.compile(r"(?<!\d)[.!?][\"')\]]?\s|[\u3002\uff01\uff1f]"),
    _SPACE,
]


def split_body(body: str) -> list[str]:
    """Verbatim slices of about 150 words, in order; only the white space between them is lost."""
    passages = []
    outline, end = Outline(body if "|" in body else ""), 0
    while first := _NON_SPACE.search(body, end):
        end = _passage_end(body, first.start())
        if (row := outline.row_at(end)) and row[1] - row[0] <= MAX_WINDOW:
            end = row[0] if row[0] > first.start() else row[1]
        passages.append(body[first.start() : end].rstrip())
    return passages


def spans_of(body: str, passages: Sequence[str]) -> list[Span]:
    spans, end = [], 0
    for passage in passages:
        start = body.index(passage, end)
        end = start + len(passage)
        spans.append((start, end))
    return spans


def window(passages: Sequence[Span], around: int, context: Callable[[int], str]) -> Span:
    """One slice of whole passages, grown outwards from the one at `around` while it and its context fit."""
    start, end = passages[around]
    # Nearest first, and of two as near the later one, because a fix follows its symptom.
    for place in sorted(range(len(passages)), key=lambda place: (abs(place - around), -place)):
        wider = min(start, passages[place][0]), max(end, passages[place][1])
        room = MAX_WINDOW - (wider[1] - wider[0])
        if room >= 0 and len(context(wider[0])) <= room:
            start, end = wider
    return start, end


def _passage_end(body: str, start: int) -> int:
    limit = start + MAX_CHARACTERS
    if limit >= len(body) and body.isascii() and len(body[start:].split()) <= MAX_WORDS:
        return len(body)  # The same answer as below, without a match for each word.
    if surplus := next(islice(_WORD.finditer(body, start, limit), MAX_WORDS, None), None):
        limit = surplus.start()
    if limit >= len(body):
        return len(body)
    # A boundary near the start would leave a scrap too short to rank.
    earliest = start + (limit - start) // 2
    for boundary in _BOUNDARIES:
        if found := list(boundary.finditer(body, earliest, limit)):
            return found[-1].end()
    if surplus and not body[limit].isascii():
        return limit
    # The limit falls in a long run: cut before it, or failing that after it.
    if found := list(_SPACE.finditer(body, start, limit)):
        return found[-1].end()
    space = _SPACE.search(body, limit, start + MAX_RUN)
    return space.start() if space else min(len(body), start + MAX_RUN)
