"""Chooses what is shown of an article, and keeps each part under its headings and its table's header."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from knowledge.codes import codes_of
from knowledge.outline import Outline, Span
from knowledge.passages import spans_of, window
from knowledge.scoring import Floats
from knowledge.terms import stems_of

LONGEST_NAME = 60  # characters of a cell that can name its row
MOST_NAMESAKES = 5  # a cell in more rows than this is a value, such as "yes"
MOST_ROWS = 5
MOST_FURTHER_PARTS = 3


@dataclass(frozen=True)
class Excerpt:
    passage: str
    verbatim: str
    rows: tuple[str, ...]
    parts: tuple[str, ...]
    is_partial: bool


class Excerpts:
    """Chooses the excerpt of one article that answers a query."""

    def __init__(self, title: str, body: str, passages: Sequence[str]) -> None:
        self._title, self._body = title, body
        self._outline = Outline(body)
        self._spans = spans_of(body, passages)
        # A short cell's stems, filed under one of them, with its rows and the passages that those are in.
        self._names: dict[str, dict[frozenset[str], list[tuple[int, Span]]]] = defaultdict(dict)
        for number, span in enumerate(self._spans if self._outline.tables else ()):
            for row in self._outline.rows_between(*span):
                for name in self._names_of(row):
                    self._names[max(name)].setdefault(name, []).append((number, row))

    def choose(self, scores: Floats, stems: set[str], codes: dict[str, list[int]]) -> Excerpt:
        """`scores` are the passages'. `codes` are those of the query, each with the passages that hold it."""
        # To the embedding model all rows look alike, so a code or a row's name outweighs any score.
        weights: dict[Span, float] = defaultdict(float)
        named = np.zeros(len(self._spans))
        for stem in stems & self._names.keys():
            for name, namesakes in self._names[stem].items():
                if name <= stems and len(namesakes) <= MOST_NAMESAKES:
                    for number, row in namesakes:
                        weights[row] += len(name)
                        named[number] = max(named[number], weights[row])
        for numbers in codes.values():
            named[numbers] += 4 / len(set(numbers))
        order = np.argsort(-(scores + named), kind="stable").tolist()

        best = self._spans[order[0]]
        for row in self._outline.rows_between(*best) if codes else ():
            if any(code.key in codes for code in codes_of(self._text(row))):
                weights[row] += 4
        shown = window(self._spans, order[0], self._context)
        further = [self._spans[number] for number in order if named[number] >= 1]
        further = [span for span in further if not shown[0] <= span[0] < shown[1]][:MOST_FURTHER_PARTS]
        parts = sorted([shown, *further])
        rows = sorted(row for row in weights if any(start < row[1] <= end for start, end in parts))
        rows = sorted(sorted(rows, key=lambda row: -weights[row])[:MOST_ROWS])
        if not any(best[0] < end <= best[1] for _, end in rows):
            rows = []
        return Excerpt(
            passage=self._table_of(rows) if rows else self._in_context(best),
            verbatim=self._text(best),
            rows=tuple(map(self._text, rows)),
            parts=tuple(map(self._in_context, parts)),
            is_partial=shown != (self._spans[0][0], self._spans[-1][1]),
        )

    def _names_of(self, row: Span) -> set[frozenset[str]]:
        cells = [re.sub(r"\]\([^()]*\)|\([^()]*\)", "", cell) for cell in self._text(row).split("|")]
        names = [stems_of(cell) for cell in cells if len(cell.strip()) <= LONGEST_NAME]
        return {frozenset(name) for name in names if not all(map(str.isdigit, name))}

    def _table_of(self, rows: list[Span]) -> str:
        tables: dict[str, list[str]] = defaultdict(list)
        for row in rows:
            tables[self._context(row[0])].append(self._text(row))
        return "\n\n".join(context + "\n".join(lines) for context, lines in tables.items())

    def _in_context(self, span: Span) -> str:
        return self._context(span[0]) + self._text(span)

    def _context(self, place: int) -> str:
        return self._outline.context(place, title=self._title)

    def _text(self, span: Span) -> str:
        return self._body[span[0] : span[1]]
