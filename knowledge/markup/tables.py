"""Lays an HTML table out on a grid, as a browser does."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from bs4 import Tag

from knowledge.markup.tree import UnreadableHtml, attribute, words_of

ROLES = {
    **dict.fromkeys(["table", "grid", "treegrid"], "table"),
    **dict.fromkeys(["cell", "gridcell"], "td"),
    **dict.fromkeys(["columnheader", "rowheader"], "th"),
    "row": "tr",
}
WIDEST = 1000  # as in a browser
TOO_LARGE = "A table's merged cells cover too much to be read. Split the table."


@dataclass
class Budget:
    """A few bytes of HTML can ask for millions of cells, or for a long text in each of them."""

    left: int

    def spend(self, amount: int) -> None:
        self.left -= amount
        if self.left < 0:
            raise UnreadableHtml(TOO_LARGE)


@dataclass
class Table:
    rows: list[list[Tag | None]]  # a merged cell stands in every place that it covers
    header_rows: int
    titles: list[Tag]  # the caption, and any rows above the header that are a single cell


def name_by_role(content: Tag) -> None:
    """A table that is built of other elements says so in their roles."""
    for tag in content.find_all(role=True):
        name = ROLES.get(attribute(tag, "role"))
        if name == "table" or (name and tag.find_parent("table")):
            tag.name = name


def lay_out(table: Tag, budget: Budget) -> Table | None:
    """Places the cells on a grid. Returns None for a table that only arranges the page."""
    groups: dict[int, list[Tag]] = {}
    for row in parts_of(table, ("tr",)):
        groups.setdefault(id(row.parent), []).append(row)
    order = {"thead": 0, "tfoot": 2}
    sections = sorted(groups.values(), key=lambda rows: order.get(_section(rows[0]), 1))
    placed = [row for section in sections for row in _place(section, budget)]
    # A colspan of 100 is a common way to say “the whole row”.
    starts = {id(cell): column for row in placed for column, cell in sorted(row.items(), reverse=True)}
    columns = sorted(set(starts.values()))
    budget.spend(len(columns) * len(placed))
    rows = [[row.get(column) for column in columns] for row in placed]
    if len(columns) < 2 or _is_layout(table, rows):
        return None
    titles = table.find_all("caption", recursive=False)
    above = next((n for n, row in enumerate(rows) if row[0] is None or not is_one_cell(row)), 0)
    titles += {id(row[0]): row[0] for row in rows[:above] if row[0]}.values()
    in_thead = sum(len(section) for section in sections if _section(section[0]) == "thead")
    return Table(rows[above:], _count_header_rows(rows[above:], in_thead - above), titles)


def is_one_cell(row: list[Tag | None]) -> bool:
    return all(cell is row[0] for cell in row)


def _section(row: Tag) -> str:
    return row.parent.name if row.parent else ""


def parts_of(tag: Tag, names: tuple[str, ...]) -> Iterator[Tag]:
    for child in tag.children:
        if isinstance(child, Tag) and child.name in names:
            yield child
        elif isinstance(child, Tag) and child.name != "table":
            yield from parts_of(child, names)


def _place(section: list[Tag], budget: Budget) -> list[dict[int, Tag]]:
    placed: list[dict[int, Tag]] = [{} for _ in section]
    for number, row in enumerate(section):
        column = 0
        for cell in parts_of(row, ("td", "th")):
            while column in placed[number]:
                column += 1
            width = min(_span(cell, "colspan") or 1, WIDEST)
            covered = placed[number : number + (_span(cell, "rowspan") or len(section))]
            budget.spend(width * len(covered))
            for places in covered:
                for place in range(column, column + width):
                    places.setdefault(place, cell)
            column += width
    return placed


def _span(cell: Tag, name: str) -> int:
    number = re.match(r"\+?0*([0-9]{1,9})", attribute(cell, name, f"aria-{name}"))
    return int(number[1]) if number else 1


def _is_layout(table: Tag, rows: list[list[Tag | None]]) -> bool:
    if table.find("h1") and not table.find("th"):
        return True
    is_said = table.get("role") in ("presentation", "none")
    if not is_said and any(cell and cell.name == "th" for row in rows for cell in row):
        return False
    filled = {key for key, cell in _cells(rows).items() if words_of(cell) or cell.find(["img", "svg", "i"])}
    side_by_side = sum(len(filled.intersection(map(id, row))) > 1 for row in rows)
    return side_by_side < 2 and bool(is_said or table.find(["table", "h2", "h3", "pre", "ul", "ol"]))


def _cells(rows: list[list[Tag | None]]) -> dict[int, Tag]:
    return {id(cell): cell for row in rows for cell in row if cell}


def _count_header_rows(rows: list[list[Tag | None]], in_thead: int) -> int:
    if in_thead > 0:
        return in_thead if in_thead < len(rows) else 1
    if not _reads_as_header(rows[0], is_alone=len(rows) == 1):
        return 0
    count = 1
    # A heading over several columns has their own headings below it.
    while count < len(rows) - 1 and len(_cells([rows[count - 1]])) < len(rows[0]):
        above, row = rows[count - 1], rows[count]
        reaches_down = any(cell and cell is below for cell, below in zip(above, row, strict=True))
        if is_one_cell(row) or not (reaches_down or _is_marked_as_header(row)):
            break
        count += 1
    return count


def _is_marked_as_header(row: list[Tag | None]) -> bool:
    cells = [cell for cell in _cells([row]).values() if words_of(cell) or cell.find(True)]
    return bool(cells) and all(
        (cell.name == "th" and cell.get("scope") not in ("row", "rowgroup"))
        or "".join(cell.get_text().split())
        == "".join("".join(bold.get_text().split()) for bold in cell.find_all(["b", "strong"]))
        != ""
        for cell in cells
    )


def _reads_as_header(row: list[Tag | None], *, is_alone: bool) -> bool:
    """Many tables have a header of plain cells. A row with figures, or with a heading of its own, is data."""
    if _is_marked_as_header(row):
        return True
    cells = list(_cells([row]).values())
    if is_alone or not cells or cells[0].name == "th":
        return False
    if not words_of(cells[0]) or any(cell.name == "th" for cell in cells):
        return True
    return all(
        words_of(cell) and not re.search(r"[\d✓✔✗✘]|^(yes|no)$", words_of(cell).lower()) for cell in cells
    )
