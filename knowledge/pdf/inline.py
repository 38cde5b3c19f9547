"""Writes words as inline Markdown."""

import re
from collections.abc import Iterable
from itertools import groupby, pairwise

from knowledge.pdf.geometry import Line, Word, is_right_to_left

# Only what Markdown would act on is escaped, so that codes such as ERR_SYNC_42 can be searched for.
MARKS = re.compile(
    r"[*`]|\\(?=\W|_|$)|(?<![^\W_])_|_(?![^\W_])|\](?=[(:\[])|<(?=[A-Za-z/!?])|~(?=~)|&(?=#?\w+;)"
    r"|%(?=%)|\{(?=[%#/{])"  # These would start a comment, which an import removes.
)
ADDRESS = re.compile(r"https?://[^\s*`<\]]+")

Spaced = tuple[str, Word]  # a word, with what stands between it and the one before


def markdown_of(lines: list[Line]) -> str:
    """A newline stands wherever the text wraps."""
    spaced: list[Spaced] = []
    for line in lines:
        words = _in_reading_order(line)
        spaced.append(("\n", words[0]))
        spaced += [(_space(before, word), word) for before, word in pairwise(words)]
    runs = groupby(spaced, key=lambda pair: pair[1].is_struck)
    return "".join(_struck(list(run)) if is_struck else _linked(run) for is_struck, run in runs).strip()


def _in_reading_order(line: Line) -> list[Word]:
    runs = [list(run) for _, run in groupby(line.words, key=lambda word: is_right_to_left(word.text))]
    backwards = [run for run in runs if is_right_to_left(run[0].text)]
    for run in backwards:
        run.reverse()
    if 2 * sum(map(len, backwards)) > sum(len(word.text) for word in line.words):
        runs.reverse()
    return [word for run in runs for word in run]


def _space(before: Word, word: Word) -> str:
    if is_right_to_left(before.text) or is_right_to_left(word.text):
        return " " if before.shared_width(word) < -0.15 * word.style.size else ""
    # Punctuation stays with struck-out text, but a new price must not run on from the old one.
    is_punctuation = word.text[:1] in ".,;:!?)" or before.text.endswith("(")
    return "" if word.is_attached and (before.is_struck == word.is_struck or is_punctuation) else " "


def _struck(run: list[Spaced]) -> str:
    return f"{run[0][0]}~~{_linked(run).strip()}~~"


def _linked(spaced: Iterable[Spaced]) -> str:
    parts: list[str] = []
    for address, group in groupby(spaced, key=lambda pair: pair[1].link):
        run = list(group)
        text = "".join(space + word.text for space, word in run).strip()
        if not address:
            text = _escape(text)
        elif not text or "".join(text.split()) == address:
            text = f"<{address}>"
        else:
            label = re.sub(r"\\?([\[\]])", r"\\\1", _escape(text))
            text = f"[{label}]({address})"
        if address and parts and parts[-1].endswith("!") and not run[0][0]:  # It would make an image.
            text = f" {text}"
        parts.append(run[0][0] + text)
    return "".join(parts)


def _escape(text: str) -> str:
    """A bare address is left as it is, so that a reply may quote it."""
    return re.sub(f"({ADDRESS.pattern})|{MARKS.pattern}", lambda found: found[1] or f"\\{found[0]}", text)
