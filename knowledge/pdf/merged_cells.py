"""Cells that cover several rows or columns, in a table whose lines do not show it."""

from itertools import pairwise

from knowledge.pdf.geometry import Box, Line, bounds

CENTRED = 1.5  # Middles that are this close are in line.

Cell = list[Line]


def merged_across(headings: list[Box], rows: list[list[Box]]) -> dict[Box, Box]:
    """The cells that are centred between two centred columns, each with the room that it takes."""
    centred = {head for head in headings for row in rows for cell in row if abs(cell.x - head.x) < CENTRED}
    rooms = {}
    for one, other in pairwise(headings):
        if one in centred or other in centred:
            for row in rows:
                met = [cell for cell in row if cell.right > one.left and cell.left < other.right]
                if len(met) == 1 and abs(met[0].x - (one.x + other.x) / 2) < CENTRED:
                    rooms[met[0]] = Box(one.x, met[0].top, other.x, met[0].bottom)
    return rooms


def merged_down(phrases: list[Line]) -> list[tuple[Cell, list[Line]]]:
    """Each such cell, with a phrase of every row that it covers.

    It is drawn with its first row, but stands lower: in the middle of its rows, or beside the last.
    """
    rows = _drawn_rows(phrases)
    highest = [min(row, key=lambda cell: cell[0].top) for row in rows]
    merged = []
    for first, row in enumerate(rows):
        for cell in row:
            box, start = bounds(cell), bounds(highest[first])
            if box.y < start.bottom:
                continue
            end = next((i for i in range(first + 1, len(rows)) if not _has_room(rows[i], box)), len(rows))
            open_rows = range(first + 1, end)
            middles = [i for i in open_rows if abs((start.top + bounds(highest[i]).bottom) / 2 - box.y) < 3]
            beside = [i for i in open_rows if bounds(highest[i]).shared_height(box) > 0.6 * cell[0].size]
            if ends := middles or beside:
                merged.append((cell, [other[0] for other in highest[first : ends[-1] + 1]]))
    return merged


def _has_room(row: list[Cell], box: Box) -> bool:
    return len(row) > 1 and all(bounds(cell).shared_width(box) <= 0 for cell in row)


def _drawn_rows(phrases: list[Line]) -> list[list[Cell]]:
    """A cell is drawn downwards, and a row from left to right."""
    rows: list[list[Cell]] = []
    last = None
    for phrase in sorted(phrases, key=lambda phrase: (phrase.words[0].order, phrase.left)):
        if last and phrase.left >= last.right:
            rows[-1].append([phrase])
        elif last and phrase.shared_width(last) > 0 and phrase.y > last.y:
            rows[-1][-1].append(phrase)
        else:
            rows.append([[phrase]])
        last = phrase
    return rows
