"""Writes a table whose cells may be merged as a Markdown table, which has no merged cells."""

import re
from collections.abc import Sequence

# A cell that covers several rows or columns stands in each of them, so that every row can be read alone.
Grid = Sequence[Sequence[str]]


def markdown_table(grid: Grid, *, header_rows: int = 1) -> str:
    """Cells are Markdown. Several header rows become one, as “Price / Monthly”; none leaves it blank."""
    width = max(map(len, grid), default=0)
    rows = [[*map(_one_line, row), *[""] * (width - len(row))] for row in grid]
    if not any(map(any, rows)):
        return ""
    header = [
        " / ".join(dict.fromkeys(row[column] for row in rows[:header_rows] if row[column]))
        for column in range(width)
    ]
    body = [row for row in rows[header_rows:] if any(row)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * width, *body])


def _one_line(cell: str) -> str:
    """Lines are set apart, or “5” above “10” would read as one figure."""
    lines = [" ".join(words) for line in cell.splitlines() if (words := line.split())]
    ended = [line if line.endswith((".", ",", ":", ";", "!", "?")) else f"{line};" for line in lines[:-1]]
    return re.sub(r"\\?\|", r"\\|", " ".join([*ended, *lines[-1:]]))
