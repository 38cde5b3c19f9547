"""Tables whose columns show only in how their text lines up. Rules or shading may part their rows."""

from dataclasses import replace
from itertools import pairwise

from knowledge.pdf.bands import Band, bands_of, columns_of, rules_between
from knowledge.pdf.blocks import Table
from knowledge.pdf.geometry import Box, Line, bounds, lines_of
from knowledge.pdf.merged_cells import merged_across, merged_down
from knowledge.pdf.paragraphs import cell_text
from knowledge.pdf.ruled_tables import ICON


def build_table(bands: list[Band], dividers: list[Box], icons: list[Box]) -> Table:
    columns = columns_of(bands)
    bands, cells = _unmerged(bands, columns)
    box = bounds(columns)
    rules = [rules_between(dividers, above.box.y, below.box.y, box) for above, below in pairwise(bands)]
    rules = [found if sum(rule.width for rule in found) > box.width / 3 else [] for found in rules]
    gaps = [(below.box.top - above.box.bottom) / below.size for above, below in pairwise(bands)]
    widest_in_cell = min(0.75, min(gaps, default=0) + 0.15)
    is_ruled = sum(map(bool, rules)) > max(1, sum(bool(row[0] and row[-1]) for row in cells) / 3)
    is_spaced = any(gap > widest_in_cell for gap in gaps[1:])
    firsts = [row[0][0].words[0].order for row in cells[1:] if row[0]]
    is_drawn_by_row = any(
        firsts[0] < p.words[0].order < firsts[-1] for row in cells if firsts for p in row[-1]
    )
    rows, rules_above = [cells[0]], list[list[Box]]()  # The first row has no rule to part it from another.
    for row, rule, gap in zip(cells[1:], rules, gaps, strict=True):
        is_apart = gap > widest_in_cell and not (is_ruled and not row[0] and gap < 1.2)
        is_drawn_along = is_drawn_by_row and _is_drawn_along(rows[-1], row)
        if _is_lone_label(rows[-1], row, columns[0], is_apart):
            is_drawn_along = False
        # A label may wrap before its figures, which then stand beside its last line.
        is_label = not (is_ruled or any(row[1:])) and row[0][0].text[:1].isupper()
        is_new = (
            is_apart
            or (is_label and is_drawn_by_row)
            or _starts_row(rows[-1], row, columns, is_ruled or is_spaced)
        )
        if rule or (is_new and not is_drawn_along):
            rows.append(row)
            rules_above.append(rule)
        else:
            rows[-1] = [above + below for above, below in zip(rows[-1], row, strict=True)]
    texts = [[_text(row, index, columns, icons) for index in range(len(columns))] for row in rows]
    _fill_merged_rows(texts, rules_above, columns)
    is_grouped = len(rows) > 2 and _is_grouped(rows, texts)
    if is_grouped:
        _spread_headings(*texts[:2])
    is_bold = all(line.is_bold for line in bands[0].lines)
    edges = [(column.left, column.right) for column in columns]
    return Table(texts, edges, bands[-1].size, 1 + is_grouped, is_bold)


def _unmerged(bands: list[Band], columns: list[Box]) -> tuple[list[Band], list[list[list[Line]]]]:
    """The bands and their cells, with a merged cell in each row and column that it covers."""
    rooms = merged_across(bands[0].stacks, [band.stacks for band in bands[1:]])
    tall = merged_down([phrase for band in bands for phrase in band.phrases])
    if lifted := {word for cell, _ in tall for phrase in cell for word in phrase.words}:
        words = (word for band in bands for line in band.lines for word in line.words)
        bands = bands_of(lines_of(word for word in words if word not in lifted))
    cells = []
    for band in bands:
        phrases = list(band.phrases)
        for cell, neighbours in tall:
            if beside := next((other for other in neighbours if band.box.holds(other.x, other.y)), None):
                order = beside.words[0].order
                phrases += [Line.of([replace(word, order=order) for word in line.words]) for line in cell]
        cells.append(_cells(phrases, columns, rooms))
    return bands, cells


def _is_grouped(rows: list[list[list[Line]]], texts: list[list[str]]) -> bool:
    has_span = any(one and one == other for one, other in pairwise(rows[0]))
    has_gap = any(below and not above for above, below in zip(texts[0][1:], texts[1][1:], strict=True))
    return has_span or (has_gap and all(line.is_bold for cell in rows[1] for line in cell))


def _spread_headings(top: list[str], second: list[str]) -> None:
    """A column with nothing over its own heading belongs to the nearest heading that has one under it."""
    groups = {index: text for index, text in enumerate(top) if text and second[index]}
    for index in range(1, len(top)):
        if groups and second[index] and not top[index]:
            top[index] = groups[min(groups, key=lambda group: abs(group - index))]


def _is_drawn_along(above: list[list[Line]], row: list[list[Line]]) -> bool:
    """A cell is drawn whole, so a line that was drawn before the end of a row belongs to that row."""
    last, column = max((p.words[-1].order, index) for index, cell in enumerate(above) for p in cell)
    first, place = min((p.words[0].order, index) for index, cell in enumerate(row) for p in cell)
    return first < last or (first == last + 1 and place == column and above[column][-1].text[-1:].isalpha())


def _is_lone_label(above: list[list[Line]], row: list[list[Line]], column: Box, is_apart: bool) -> bool:
    """Whether the line above is a row with no values, and not the start of this row's label."""
    if any(above[1:]) or not row[0] or row[0][0].text[:1].islower():
        return False
    label = above[0][-1]
    return is_apart or len(label.words) < 2 or not label.wraps_to(row[0][0], column.width)


def _starts_row(above: list[list[Line]], row: list[list[Line]], columns: list[Box], is_parted: bool) -> bool:
    """Decides for a line that is as close to the one above as a cell's own lines are.

    `is_parted` says that the table's other rows have a rule or more space between them.
    """
    filled = [index for index, cell in enumerate(row) if cell]
    wrapped = [
        index
        for index in filled
        if above[index]
        and (is_parted or len(above[index][-1].words) > 1)
        and not above[index][-1].text[-1:].isdigit()
        and above[index][-1].wraps_to(row[index][0], columns[index].width)
    ]
    broken = [index for index in filled if above[index] and index not in wrapped]
    fills_empty_cell = not all(above[index] for index in filled)
    if is_parted:
        return len(broken) > 1 or (0 in broken and fills_empty_cell)
    if fills_empty_cell:
        return True
    is_mid_sentence = any(row[index][0].text[:1].islower() for index in wrapped)
    if not row[0]:
        return len(filled) > 1 and not wrapped
    return not (wrapped == filled and is_mid_sentence and row[0][0].text[:1].islower())


def _fill_merged_rows(texts: list[list[str]], rules_above: list[list[Box]], columns: list[Box]) -> None:
    """A rule that stops short of a column leaves that column's cell open to the next row."""
    for index, column in enumerate(columns):
        start = 0
        for end, rules in enumerate([*rules_above, []], start=1):
            if rules and not any(rule.shared_width(column) > 0 for rule in rules):
                continue
            if len(filled := [row[index] for row in texts[start:end] if row[index]]) == 1:
                for row in texts[start:end]:
                    row[index] = filled[0]
            start = end


def _text(row: list[list[Line]], index: int, columns: list[Box], icons: list[Box]) -> str:
    if cell := row[index]:
        return cell_text(lines_of(word for phrase in cell for word in phrase.words), columns[index].width)
    level = bounds(phrase for cell in row for phrase in cell)
    has_icon = any(icon.shared_height(level) > 0 and icon.shared_width(columns[index]) > 0 for icon in icons)
    return ICON if has_icon else ""


def _cells(phrases: list[Line], columns: list[Box], rooms: dict[Box, Box]) -> list[list[Line]]:
    cells: list[list[Line]] = [[] for _ in columns]
    for phrase in phrases:
        room = next((room for cell, room in rooms.items() if cell.holds(phrase.x, phrase.y)), phrase)
        shares = [column.shared_width(room) for column in columns]
        # A phrase that meets no column goes to the nearest, or to both if it is centred between two.
        least = 0 if max(shares) > 0 else 2 * max(shares) - 1
        for cell, share in zip(cells, shares, strict=True):
            if share > least:
                cell.append(phrase)
    return cells
