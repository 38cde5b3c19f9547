"""Writes a table whose cells may be merged as a Markdown table, which has no merged cells."""

import re
from collections.abc import Sequence

# A cell that covers several rows or columns stands in each of them, so that every row can be read alone.
Grid = Sequence[Sequence[str]]


def markdown_table(grid: Grid, *, header_rows: int = 1) -> str:
    """Cells are Markdown. Several header rows become one, as “Price / Monthly”; none leaves it blank."""
    header, body = _header_and_body(grid, header_rows)
    if not any(header) and not body:
        return ""
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *body])


def table_as_lines(grid: Grid, *, header_rows: int = 1) -> str:
    """Writes a line for each row, with its headings, since Markdown allows no table within a cell."""
    header, body = _header_and_body(grid, header_rows)
    return "\n".join(
        ", ".join(f"{name}: {cell}" if name else cell for name, cell in zip(header, row, strict=True) if cell)
        for row in body
    ) or ", ".join(header)


def _header_and_body(grid: Grid, header_rows: int) -> tuple[list[str], list[list[str]]]:
    width = max(map(len, grid), default=0)
    rows = [[*map(_one_line, row), *[""] * (width - len(row))] for row in grid]
    header = [
        " / ".join(dict.fromkeys(row[column] for row in rows[:header_rows] if row[column]))
        for column in range(width)
    ]
    return header, [row for row in rows[header_rows:] if any(row)]


def _one_line(cell: str) -> str:
    """Lines are set apart, or “5” above “10” would read as one figure."""
    lines = [" ".join(words) for line in cell.splitlines() if (words := line.split())]
    ended = [line if line.endswith((".", ",", ":", ";", "!", "?")) else f"{line};" for line in lines[:-1]]
    return re.sub(r"\\?\|", r"\\|", " ".join([*ended, *lines[-1:]]))
