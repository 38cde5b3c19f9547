"""Boxes, words and lines. Lengths are in points, from the top left corner of the upright page."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from knowledge.pdf.blocks import Block

BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·➢➤►▶❖◆*–-]")
NUMBER = re.compile(r"\d{1,3}[.)]")
LABEL = re.compile(r"\(?([a-z]|[ivx]{2,4})[.)]|\(\d{1,2}\)|(\d{1,2}\.){2,4}")
CURRENCIES = {"$", "€", "£", "¥"}


@dataclass(slots=True, eq=False)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x < self.right and self.top <= y < self.bottom

    def shared_width(self, other: "Box") -> float:
        """How far the two boxes overlap. A negative width is the gap between them."""
        return min(self.right, other.right) - max(self.left, other.left)

    def shared_height(self, other: "Box") -> float:
        return min(self.bottom, other.bottom) - max(self.top, other.top)


def is_right_to_left(text: str) -> bool:
    return text >= "\u0590" and unicodedata.bidirectional(text[0]) in ("R", "AL")


def bounds(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*((b.left, b.top, b.right, b.bottom) for b in boxes), strict=True)
    return Box(min(lefts), min(tops), max(rights), max(bottoms))


@dataclass(slots=True, frozen=True)
class Style:
    size: float
    font: str = ""
    is_bold: bool = False
    is_code: bool = False
    is_upright: bool = True
    is_white: bool = False
    is_painted: bool = True
    is_embedded: bool = True


@dataclass(slots=True, eq=False)
class Word(Box):
    """A word, or as much of one as has the same link and marks."""

    text: str
    style: Style
    order: int = 0  # in which the file draws it, which is nearly always the reading order
    after_space: bool = True  # False where the file types its spaces, and has typed none before this word
    is_attached: bool = False  # to the word drawn before it
    link: str = ""
    is_struck: bool = False
    blocks: Sequence[Block] = ()  # A ruled table takes its place among the text as one large word.

    @property
    def is_marker(self) -> bool:
        return any(pattern.fullmatch(self.text) for pattern in (BULLET, NUMBER, LABEL))


@dataclass(slots=True, eq=False)
class Line(Box):
    words: list[Word]
    size: float

    @classmethod
    def of(cls, words: list[Word]) -> "Line":
        # A footnote's mark or a large initial does not move the line.
        main = max(words, key=lambda word: len(word.text))
        left, right = min(word.left for word in words), max(word.right for word in words)
        return cls(left, main.top, right, main.bottom, words, main.style.size)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def is_bold(self) -> bool:
        return all(word.style.is_bold for word in self.words)

    def wraps_to(self, below: "Line", width: float) -> bool:
        """Whether the first word below would not have fitted on this line, in a column of this width."""
        first = below.words[0]
        is_ideographic = unicodedata.east_asian_width(first.text[:1] or " ") == "W"
        return self.width + (self.size if is_ideographic else first.width) + self.size / 2 > width

    def phrases(self) -> list["Line"]:
        """Splits the line at gaps that are wider than a space. A list marker stays with its item."""
        gaps = [(b.left - a.right) / min(a.style.size, b.style.size) for a, b in pairwise(self.words)]
        # Justified text stretches all its spaces, and cells with no padding are barely a space apart.
        widest_space = min(1.5, max(0.85, 1.6 * min((gap for gap in gaps if gap > 0.15), default=0)))
        parts = [[self.words[0]]]
        for (before, word), gap in zip(pairwise(self.words), gaps, strict=True):
            widest = widest_space if word.after_space or word.is_attached else 0.17
            if word.after_space and before.text.endswith((".", "?", "!")):
                widest = 1.6
            if abs(word.order - before.order) > 3:  # Other text was drawn between the two.
                widest = 0.6
            if before is self.words[0] and before.is_marker:
                widest = 3
            if before.text == "•" and not word.is_marker:
                widest = max(widest, 1.2)
            if len(parts[-1]) == 1 and before.text in CURRENCIES and word.text[:1].isdigit():
                widest = 12  # A spreadsheet sets the sign at the far side of the amount's cell.
            if gap > widest:
                parts.append([])
            parts[-1].append(word)
        return [self] if len(parts) == 1 else [Line.of(part) for part in parts]


def lines_of(words: Iterable[Word]) -> list[Line]:
    """Groups words into lines from top to bottom, with the words of each from left to right."""
    rows: list[list[Word]] = []
    tallest = None
    for word in sorted(words, key=lambda word: word.y):
        if tallest and _are_level(tallest, word):
            rows[-1].append(word)
            tallest = word if word.height > tallest.height else tallest
        else:
            rows.append([tallest := word])
    return [Line.of(sorted(row, key=lambda word: word.left)) for row in rows]


def _are_level(one: Word, other: Word) -> bool:
    is_table = one.blocks or other.blocks
    return not is_table and one.shared_height(other) > 0.55 * min(one.height, other.height)
