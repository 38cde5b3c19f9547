"""Tables whose columns show only in how their text lines up. Rules or shading may part their rows."""

from dataclasses import dataclass
from itertools import pairwise

from knowledge.pdf.blocks import Table
from knowledge.pdf.geometry import Box, Line, bounds, lines_of
from knowledge.pdf.paragraphs import cell_text
from knowledge.pdf.ruled_tables import ICON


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


def table_length(bands: list[Band], dividers: list[Box]) -> int:
    """How many of the bands form a table that starts with the first. `dividers` may lie between rows."""
    if len(bands[0].stacks) < 2:
        return 0
    columns, length = bands[0].stacks, 1
    for index, (above, band) in enumerate(pairwise(bands), start=1):
        gap = band.box.top - above.box.bottom
        is_ruled = _is_ruled_in(band, bands[0], bands[index + 1 : index + 2], dividers)
        if band.is_table or gap > (5 if is_ruled else 3) * band.size or band.size > 1.2 * bands[0].size:
            break
        covered = [[c for c in columns if c.shared_width(stack) > 0] for stack in band.stacks]
        if len(band.stacks) > 1:
            if length > 1 and _starts_another(bands[index - 2], above, band):
                break
            columns, length = columns_of(bands[: index + 1]) if index < 8 else columns, index + 1
        elif band.box.left < columns[0].left - 2 * band.size and not covered[0]:
            break
        elif is_ruled:
            length = index + 1
        elif len(covered[0]) > 1 or index - length > 12:
            break
        elif length == index and _is_last_row(bands[: index + 1], covered[0] != columns[:1]):
            length += 1
    return length


def _starts_another(before: Band, above: Band, band: Band) -> bool:
    gap, usual = band.box.top - above.box.bottom, above.box.top - before.box.bottom
    return gap > usual + band.size / 2 and all(line.is_bold for line in band.lines)


def _is_ruled_in(band: Band, first: Band, following: list[Band], dividers: list[Box]) -> bool:
    """Whether the table's own rule lies close under a band, which a rule under a heading is not."""
    end = min([band.box.bottom + 1.5 * band.size, *(below.box.y for below in following)])
    under, header = (
        _spans(dividers, top, bottom, first.box)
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


def build_table(bands: list[Band], dividers: list[Box], icons: list[Box]) -> Table | None:
    columns = columns_of(bands)
    cells = [_cells(band, columns) for band in bands]
    merged = sum(sum(c.shared_width(p) > 0 for c in columns) > 1 for band in bands for p in band.phrases)
    if len(columns) < 2 or merged > len(bands) / 2 + 1:
        return None  # The gaps do not line up: it is loosely set text.
    box = bounds(columns)
    rules = [_spans(dividers, above.box.y, below.box.y, box) for above, below in pairwise(bands)]
    rules = [found if sum(rule.width for rule in found) > box.width / 3 else [] for found in rules]
    gaps = [(below.box.top - above.box.bottom) / below.size for above, below in pairwise(bands)]
    widest_in_cell = min(0.75, min(gaps, default=0) + 0.15)
    is_ruled = sum(map(bool, rules)) > 1
    is_spaced = any(gap > widest_in_cell for gap in gaps[1:])
    firsts = [row[0][0].words[0].order for row in cells[1:] if row[0]]
    is_drawn_by_row = any(
        firsts[0] < p.words[0].order < firsts[-1] for row in cells if firsts for p in row[-1]
    )
    rows, rules_above = [cells[0]], [rules[0][:0] if rules else []]
    for row, rule, gap in zip(cells[1:], rules, gaps, strict=True):
        is_apart = gap > widest_in_cell and not (is_ruled and not row[0] and gap < 1.2)
        is_drawn_along = is_drawn_by_row and _is_drawn_along(rows[-1], row)
        is_new = is_apart or _starts_row(rows[-1], row, columns, is_ruled or is_spaced)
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
    return Table(
        texts, [(column.left, column.right) for column in columns], bands[-1].size, 1 + is_grouped, is_bold
    )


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
        for end, rules in enumerate([*rules_above[1:], []], start=1):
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


def _spans(dividers: list[Box], top: float, bottom: float, table: Box) -> list[Box]:
    return [rule for rule in dividers if top < rule.y < bottom and rule.shared_width(table) > 0]


def _cells(band: Band, columns: list[Box]) -> list[list[Line]]:
    cells: list[list[Line]] = [[] for _ in columns]
    for phrase in band.phrases:
        shares = [column.shared_width(phrase) for column in columns]
        for index in [i for i, share in enumerate(shares) if share > 0] or _nearest(shares):
            cells[index].append(phrase)
    return cells


def _nearest(shares: list[float]) -> list[int]:
    """A phrase that is centred between two columns is a cell across both."""
    return [index for index, share in enumerate(shares) if share > 2 * max(shares) - 1]


def columns_of(bands: list[Band]) -> list[Box]:
    """The fullest rows set the columns, so that a cell across two of them does not make them one."""
    fullest = max(bands, key=lambda band: len(band.stacks))
    columns = list(fullest.stacks)
    stacks = [
        stack
        for band in [*sorted(bands[1:], key=lambda b: -len(b.stacks)), bands[0]]
        for stack in band.stacks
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
