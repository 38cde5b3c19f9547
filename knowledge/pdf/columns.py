"""Finds text that is set in columns, which is read down one and then down the next."""

from collections import Counter
from itertools import groupby, pairwise
from statistics import median

from knowledge.pdf.geometry import Box, Line, Word, bounds, lines_of

NARROWEST = 9  # in font sizes; anything narrower is a column of a table


def split_columns(lines: list[Line], dividers: list[Box]) -> list[list[Word]] | None:
    """The words above two columns, in the left one, in the right one, and below them."""
    phrases = {line: line.phrases() for line in lines}
    box = bounds(lines)
    starts = Counter(
        round(phrase.left)
        for parts in phrases.values()
        for phrase in parts
        if phrase.left - box.left > NARROWEST * phrase.size / 2
    )
    splits = []
    for x in sorted(start - 1 for start, count in starts.most_common(6) if count > 1):
        runs = _clear_runs(phrases, x)
        splits += [sides for run in runs if len(run) > 2 and (sides := _sides(run, x, dividers))]
    if not splits:
        return None
    # A few short lines leave false gutters beside them, so the one with the most text wins.
    left, right = max(splits, key=lambda sides: len(sides[0]) + len(sides[1]))
    taken, top = {*left, *right}, bounds(left + right).top
    rest = [word for line in lines for word in line.words if word not in taken]
    return [[word for word in rest if word.y < top], left, right, [word for word in rest if word.y >= top]]


def _clear_runs(phrases: dict[Line, list[Line]], x: float) -> list[list[Line]]:
    """The runs of lines that have no text across this position."""
    runs = groupby(phrases, key=lambda line: any(part.left < x < part.right for part in phrases[line]))
    return [list(run) for is_crossed, run in runs if not is_crossed]


def _sides(run: list[Line], x: float, dividers: list[Box]) -> tuple[list[Word], list[Word]] | None:
    words = [word for line in run for word in line.words]
    left, right = [word for word in words if word.x < x], [word for word in words if word.x >= x]
    if not (left and right):
        return None
    # A short heading under both columns, or over them, leaves the gutter clear as well.
    beside, first, last = bounds(right), min(w.order for w in right), max(w.order for w in right)
    left = [word for word in left if not (word.top > beside.bottom and word.order > last > first)]
    size = median(word.style.size for word in right)
    left = [word for word in left if not (word.bottom < beside.top and word.style.size > 1.3 * size)]
    if not left or bounds(left).shared_height(beside) <= 0:
        return None
    drawn = sorted(left + right, key=lambda word: word.order)
    turns = sum((one.x < x) != (other.x < x) for one, other in pairwise(drawn))
    sides = lines_of(left), lines_of(right)
    rules = {round(r.y) for r in dividers if beside.top < r.y < beside.bottom and r.left < x - 2 < r.right}
    if turns <= 2:  # drawn one after the other, where a table is drawn row by row
        is_level = all(any(abs(line.y - other.y) < 1 for other in sides[0]) for line in sides[1])
        is_text = all(map(_is_wide, sides)) or any(map(_is_prose, sides)) or all(map(_has_list, sides))
        are_columns = not is_level or (len(rules) < 2 and is_text)
    else:  # Columns may be drawn line by line across the page, but a table's cells are drawn whole.
        are_columns = not rules and turns > 1.5 * min(map(len, sides)) and all(map(_is_prose, sides))
    return (left, right) if are_columns else None


def _is_wide(lines: list[Line]) -> bool:
    return any(phrase.width > NARROWEST * phrase.size for line in lines for phrase in line.phrases())


def _has_list(lines: list[Line]) -> bool:
    return any(line.words[0].is_marker and len(line.phrases()[0].words) > 1 for line in lines)


def _is_prose(lines: list[Line]) -> bool:
    """Text is prose if most of its lines go on with a sentence from the line above."""
    wrapped = sum(
        len(above.phrases()[0].words) > 3 and line.text[:1].islower() for above, line in pairwise(lines)
    )
    return wrapped > 1 and wrapped > 0.55 * len(lines)
