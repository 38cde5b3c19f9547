"""Finds where text lines up in columns, as it does in a table that has no vertical lines."""

from bisect import bisect
from collections.abc import Container
from dataclasses import dataclass
from itertools import pairwise

from knowledge.pdf.geometry import Box, Line, bounds
from knowledge.pdf.merged_cells import merged_across
from knowledge.pdf.paragraphs import is_code


@dataclass(eq=False)
class Band:
    """Lines that overlap in height, as do a wrapped cell and its vertically centred neighbour."""

    lines: list[Line]

    def __post_init__(self) -> None:
        self.box = bounds(self.lines)
        self.size = max(line.size for line in self.lines)
        self.phrases = [phrase for line in self.lines for phrase in line.phrases()]
        self.stacks = _stacks(self.phrases)
        self.is_table = any(line.words[0].blocks for line in self.lines)


def bands_of(lines: list[Line]) -> list[Band]:
    groups: list[list[Line]] = []
    for line in lines:
        above = groups[-1][-1] if groups else None
        is_text = above and not (above.words[0].blocks or line.words[0].blocks)
        if above and is_text and above.shared_height(line) > 0.1 * line.size:
            groups[-1].append(line)
        else:
            groups.append([line])
    return list(map(Band, groups))


def table_at(start: int, bands: list[Band], dividers: list[Box]) -> list[Band]:
    """The bands of the table that starts at this one, if any does. `dividers` may lie between rows."""
    if len(bands[start].stacks) == 1 and _starts_heading(*bands[start : start + 2]):
        rest = table_at(start + 1, bands, dividers)
        return [bands[start], *rest] if len(rest) > 1 else []
    if len(bands[start].stacks) < 2 or all(map(is_code, bands[start].lines)):
        return []
    table = bands[start : start + _length(bands[start:], dividers)]
    columns = columns_of(table)
    parted = [band for band in table if len(band.stacks) > 1]
    aligned = [
        band
        for band in parted
        if all(sum(column.shared_width(stack) > 0 for column in columns) < 2 for stack in band.stacks)
    ]
    if len(parted) == 1:  # One row alone is a table only where a page break may have cut it off.
        gaps = [-one.shared_width(other) for one, other in pairwise(table[0].stacks)]
        is_cut_off = start == 0 or table[-1] is bands[-1]
        return table if is_cut_off and len(table) < 4 and max(gaps) > 1.6 * table[0].size else []
    # The gaps in loosely set text do not line up.
    return table if len(columns) > 1 and len(aligned) >= max(2, len(parted) / 2) else []


def _starts_heading(band: Band, below: Band | None = None) -> bool:
    """Whether a lone phrase is the first line of a wrapped heading, in a row aligned at the bottom."""
    if band.is_table or not below or below.box.top - band.box.bottom > 0.45 * band.size:
        return False
    met = [stack for stack in below.stacks if stack.shared_width(band.box) > 0]
    return len(met) == 1 and met[0] is not below.stacks[0] and band.size == below.size


def _length(bands: list[Band], dividers: list[Box]) -> int:
    columns, length = bands[0].stacks, 1
    for index, (above, band) in enumerate(pairwise(bands), start=1):
        gap = band.box.top - above.box.bottom
        is_ruled = _is_ruled_in(band, bands[0], bands[index + 1 : index + 2], dividers)
        is_heading = band.size > (1.12 if band.lines[0].is_bold else 1.2) * bands[0].size
        if band.is_table or is_heading or gap > (5 if is_ruled else 3) * band.size:
            break
        covered = [[c for c in columns if c.shared_width(stack) > 0] for stack in band.stacks]
        if len(band.stacks) > 1:
            if length > 1 and _starts_another(band, bands[:index], covered):
                break
            length = index + 1
            if length <= 8 or not all(covered):
                columns = columns_of(bands[:length])
        elif band.box.left < columns[0].left - 2 * band.size and not covered[0]:
            break
        elif is_ruled:
            length = index + 1
        elif len(covered[0]) > 1 or index - length > 12:
            break
        elif length == index and _is_last_row(bands[: index + 1], covered[0] != columns[:1]):
            length += 1
    return length


def _starts_another(band: Band, table: list[Band], covered: list[list[Box]]) -> bool:
    """`covered` has the table's columns that each of the band's stacks meets."""
    is_header = all(line.is_bold for row in table for line in row.lines)
    if is_header or sum(len(row.stacks) > 1 for row in table) < 2:  # Its columns are not yet known.
        return False
    usual = max(below.box.top - above.box.bottom for above, below in pairwise(table))
    is_set_apart = band.box.top - table[-1].box.bottom > usual + band.size / 2
    is_bold = all(line.is_bold for line in band.lines)
    met = [column for columns in covered for column in columns]
    is_misfit = len(set(met)) < len(met) or not all(covered)
    if is_set_apart:
        return is_bold or is_misfit or len(met) > len(covered)
    return is_bold and is_misfit and len(table) > 2


def _is_ruled_in(band: Band, first: Band, following: list[Band], dividers: list[Box]) -> bool:
    """Whether the table's own rule lies close under a band, which a rule under a heading is not."""
    end = min([band.box.bottom + 1.5 * band.size, *(below.box.y for below in following)])
    under, header = (
        rules_between(dividers, top, bottom, first.box)
        for top, bottom in ((band.box.y, end), (first.box.y, first.box.bottom + 1.5 * first.size))
    )
    if not (under and header):
        return False
    one, other = bounds(under), bounds(header)
    return abs(one.left - other.left) + abs(one.right - other.right) < 4 and one.width > first.box.width * 0.9


def _is_last_row(bands: list[Band], is_indented: bool) -> bool:
    """Whether a lone phrase under a table is the end of a cell, or a row whose other cells are empty."""
    *gaps, gap = (below.box.top - above.box.bottom for above, below in pairwise(bands))
    band = bands[-1]
    if is_indented or band.phrases[0].text[:1].islower():
        return gap < 0.7 * band.size
    is_flush = abs(band.box.left - bands[-2].box.left) < 1 and not band.phrases[0].text.endswith((".", ":"))
    return bool(gaps) and is_flush and abs(gap - gaps[-1]) < 0.5 and not band.lines[0].is_bold


def columns_of(bands: list[Band]) -> list[Box]:
    headings, *rows = (band.stacks for band in bands)
    if columns := _spreadsheet_columns(headings, rows):
        return columns
    return _overlapping_columns(bands, merged_across(headings, rows))


def _spreadsheet_columns(headings: list[Box], rows: list[list[Box]]) -> list[Box]:
    """A spreadsheet sets text to the left and figures to the right, so each heading starts a column."""
    starts = [heading.left - 1 for heading in headings]
    columns = [[], *([heading] for heading in headings)]  # The first column may have no heading.
    for row in rows:
        places = [bisect(starts, cell.left) for cell in row]
        if len(set(places)) < len(row) or places != [bisect(starts, cell.right - 2) for cell in row]:
            return []
        for place, cell in zip(places, row, strict=True):
            columns[place].append(cell)
    return [bounds(cells) for cells in columns if cells] if all(len(c) > 1 for c in columns[1:]) else []


def _overlapping_columns(bands: list[Band], merged: Container[Box]) -> list[Box]:
    """The fullest rows set the columns, so that a cell across two of them does not make them one."""
    fullest = max(bands, key=lambda band: len(band.stacks))
    columns = list(fullest.stacks)
    stacks = [
        stack
        for band in [*sorted(bands[1:], key=lambda b: -len(b.stacks)), bands[0]]
        for stack in band.stacks
        if stack not in merged
    ]
    # A phrase starts a column only if it meets none once all have their full width.
    for may_start in (False, True):
        for stack in stacks:
            met = [column for column in columns if column.shared_width(stack) > 0]
            if len(met) == 1:
                columns[columns.index(met[0])] = bounds([*met, stack])
            elif may_start and not met:
                columns.append(stack)
    columns.sort(key=lambda column: column.left)

    def users(column: Box) -> list[Band]:
        return [band for band in bands if any(column.shared_width(stack) > 0 for stack in band.stacks)]

    # A heading may stand to one side of its column's figures, or between two columns that it covers.
    for column in [column for column in columns if users(column) == bands[:1]]:
        index = columns.index(column)
        free = [c for c in columns[max(0, index - 1) : index + 2] if bands[0] not in users(c)]
        free = [c for c in free if bands[0].lines[0].is_bold or len(users(c)) > 1]
        if free and (len(free) == 1 or fullest is bands[0]):
            columns[columns.index(free[0])] = bounds([free[0], column])
        if free:
            columns.remove(column)
    return columns


def _stacks(phrases: list[Line]) -> list[Box]:
    stacks: list[Box] = []
    for phrase in sorted(phrases, key=lambda phrase: phrase.left):
        if stacks and stacks[-1].right > phrase.left:
            stacks[-1] = bounds([stacks[-1], phrase])
        else:
            stacks.append(phrase)
    return stacks


def rules_between(dividers: list[Box], top: float, bottom: float, table: Box) -> list[Box]:
    return [rule for rule in dividers if top < rule.y < bottom and rule.shared_width(table) > 0]
