"""Tables whose cells are boxed in by lines."""

from bisect import bisect_left
from itertools import pairwise
from statistics import median
from typing import Any

from pdfplumber import table as plumber

from knowledge.pdf.blocks import Block, Paragraph, Table
from knowledge.pdf.geometry import Box, Line, Style, Word, bounds, lines_of
from knowledge.pdf.paragraphs import cell_text
from knowledge.pdf.sheet import Sheet

TOLERANCE = 3  # Lines that are this close are one line.
MOST_CROSSINGS = 5000  # More is graph paper, and pdfplumber's work grows with their square.
ICON = "(icon)"  # A cell with a picture must not read as empty.


def fold_ruled_tables(sheet: Sheet, words: list[Word]) -> list[Word]:
    """The words, with those of each table replaced by one that stands for the table."""
    for cells in sorted(_grids(sheet.rules), key=lambda cells: bounds(cells).height):
        box = bounds(cells)
        inside = [word for word in words if box.holds(word.x, word.y)]
        if not inside or any(word.blocks for word in inside):  # A frame around a table is not one.
            continue
        content = {cell: lines_of(w for w in inside if cell.holds(w.x, w.y)) for cell in cells}
        if _is_table(content, sheet.box) and not _lacks_lines(content):
            taken = {word for lines in content.values() for line in lines for word in line.words}
            order = min(word.order for word in inside)
            table = Word(box.left, box.top, box.right, box.bottom, "", Style(10), order)
            table.blocks = _blocks(content, sheet.icons + sheet.dots)
            words = [*(word for word in words if word not in taken), table]
    return words


def _grids(rules: list[Box]) -> list[list[Box]]:
    edges = _merged([_edge(rule) for rule in rules if max(rule.width, rule.height) > TOLERANCE])
    across, down = ([_box(edge) for edge in edges if edge["orientation"] == way] for way in "hv")
    if len(across) * len(down) > 20 * MOST_CROSSINGS:
        return []
    grids = []
    for lines in _connected(across, down):
        # A table may have no outer border, or be cut off by the end of the page.
        box = bounds(lines)
        lines += [Box(box.left, y, box.right, y) for y in (box.top, box.bottom)]
        lines += [Box(x, box.top, x, box.bottom) for x in (box.left, box.right)]
        crossings = plumber.edges_to_intersections(_merged(list(map(_edge, lines))), TOLERANCE, TOLERANCE)
        if 4 < len(crossings) <= MOST_CROSSINGS:
            grids.append([Box(*cell) for cell in plumber.intersections_to_cells(crossings)])
    return list(filter(None, grids))


def _connected(across: list[Box], down: list[Box]) -> list[list[Box]]:
    groups: list[set[Box]] = []
    for post in down:
        met = {r for r in across if min(r.shared_width(post), r.shared_height(post)) >= -TOLERANCE}
        if met:
            joined = {post}.union(met, *(group for group in groups if group & met))
            groups = [*(group for group in groups if not group & met), joined]
    return list(map(list, groups))


def _edge(rule: Box) -> dict[str, Any]:
    is_across = rule.width > rule.height
    if is_across:
        line = Box(rule.left, rule.y, rule.right, rule.y)
    else:
        line = Box(rule.x, rule.top, rule.x, rule.bottom)
    sides = {"x0": line.left, "x1": line.right, "top": line.top, "doctop": line.top, "bottom": line.bottom}
    return {**sides, "width": line.width, "height": line.height, "orientation": "h" if is_across else "v"}


def _box(edge: dict[str, Any]) -> Box:
    return Box(edge["x0"], edge["top"], edge["x1"], edge["bottom"])


def _merged(edges: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return plumber.merge_edges(edges, TOLERANCE, TOLERANCE, TOLERANCE, TOLERANCE)


def _is_table(content: dict[Box, list[Line]], page: Box) -> bool:
    filled = [cell for cell, lines in content.items() if lines]
    if len({round(cell.left) for cell in content}) < 2 or len(filled) < (2 if len(content) < 3 else 1):
        return False  # a boxed note, perhaps with a title bar
    is_sparse = len({round(cell.top) for cell in content}) <= 3
    if is_sparse and any(cell.height > page.height / 2 for cell in filled):
        return False  # a frame around the page's columns
    # Rows with no lines between them are told apart as in a table that has no lines at all.
    box = bounds(content)
    stacks = [
        cell
        for cell in filled
        if cell.height > box.height / 2
        and cell_text(content[cell], cell.width).count("\n\n") > 0
        and not any(line.words[0].is_marker and len(line.words) > 1 for line in content[cell])
    ]
    return not (is_sparse and len(stacks) > 1 and any(cell.left == box.left for cell in stacks))


def _lacks_lines(content: dict[Box, list[Line]]) -> bool:
    """Whether some columns are not parted by lines. The table is then read by how its text lines up."""
    gaps = [
        (cell, one.right, other.left)
        for cell, lines in content.items()
        for line in lines
        for one, other in pairwise(line.phrases())
        if other.left - one.right > 1.5 * line.size
    ]
    borders = {round(cell.left) for cell in content}
    if any(left < x < right for _, left, right in gaps for x in borders):
        return True
    # Two headings may share a box, with values under the second.
    top = bounds(content).top
    return any(
        head.top == top < cell.top and head.left == cell.left and line.phrases()[-1].left > left
        for head, left, _ in gaps
        for cell, lines in content.items()
        for line in lines
    )


def _blocks(content: dict[Box, list[Line]], icons: list[Box]) -> list[Block]:
    xs = _borders([edge for cell in content for edge in (cell.left, cell.right)])
    ys = _borders([edge for cell in content for edge in (cell.top, cell.bottom)])
    slots: list[list[Box | None]] = [[None] * (len(xs) - 1) for _ in ys[1:]]
    texts: dict[Box | None, str] = {None: ""}
    for cell, lines in content.items():
        padding = min((line.left - cell.left for line in lines), default=0)
        text = cell_text(lines, cell.width - 2 * min(padding, 8)) if lines else ""
        inner = Box(cell.left + 2, cell.top + 2, cell.right - 2, cell.bottom - 2)
        texts[cell] = text or (ICON if any(inner.holds(icon.x, icon.y) for icon in icons) else "")
        for row in range(bisect_left(ys, cell.top - 1), bisect_left(ys, cell.bottom - 1)):
            for column in range(bisect_left(xs, cell.left - 1), bisect_left(xs, cell.right - 1)):
                slots[row][column] = cell
    slots = [row for row in slots if any(texts[cell] for cell in row)]
    blocks: list[Block] = []
    while len(slots) > 2 and _is_title(slots[0], texts):
        blocks.append(Paragraph(texts[slots.pop(0)[0]]))
    if not slots:
        return blocks
    # A heading over several columns has their own headings under it.
    is_grouped = len(slots) > 2 and any(
        one is other and texts[one] and below is not next_below
        for (one, other), (below, next_below) in zip(pairwise(slots[0]), pairwise(slots[1]), strict=True)
    )
    is_bold = all(line.is_bold for cell in slots[0] if cell for line in content[cell])
    size = median(line.size for lines in content.values() for line in lines)
    rows = [[texts[cell] for cell in row] for row in slots]
    return [*blocks, Table(rows, list(pairwise(xs)), size, 1 + is_grouped, is_bold)]


def _is_title(row: list[Box | None], texts: dict[Box | None, str]) -> bool:
    """A spreadsheet's title runs over the lines of the cells beside it, as far as it is long."""
    return row[0] is row[1] and all(cell is row[0] or not texts[cell] for cell in row)


def _borders(edges: list[float]) -> list[float]:
    ordered = sorted(edges)
    return [ordered[0], *(edge for before, edge in pairwise(ordered) if edge - before > 1)]
