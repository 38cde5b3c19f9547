"""The headings and tables of a Markdown body, which say what a slice from its middle means."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

LONGEST_LABEL = 300  # characters of a heading or a caption
LONGEST_HEADER = 2400

_STRUCTURE = ("# ", "---", "===", "**", "|")  # without any, a body need not be read
_LINE = re.compile(r"^.*$", re.MULTILINE)
_HEADING = re.compile(r" {0,3}(#{1,6}) ")
_UNDERLINE = re.compile(r" {0,3}(?:={3,}|-{3,})\s*")
_BOLD_LABEL = re.compile(r"\*\*[^*]+\*\*:?\s*")
_FENCE = re.compile(r"\s*(`{3,}(?=[^`]*$)|~{3,})")
_RULE = re.compile(r"(?=[^|]*\|)(?=[^-]*-)[\s>|:-]+")
_BELOW_HEADINGS = 7
_SECTION_END = "* * *"  # what an import writes after a tab or a folded panel

Span = tuple[int, int]


@dataclass(frozen=True)
class Table:
    start: int  # of the header row
    caption: str  # the line above it, unless that is a heading
    rows: list[Span]


class Outline:
    def __init__(self, body: str) -> None:
        self._body = body
        self.tables: list[Table] = []
        # At each heading's start: its level and text, after those of the headings that it stands under.
        self._sections: list[tuple[int, list[tuple[int, str]]]] = [(-1, [])]
        table, above, caption = None, (0, ""), ""
        for start, line in _prose_lines(body) if any(mark in body for mark in _STRUCTURE) else ():
            if table and "|" in line and not _HEADING.match(line):
                table.rows.append((start, start + len(line.rstrip())))
                continue
            table = None
            if "|" in above[1] and _RULE.fullmatch(line):
                table = Table(above[0], caption if len(caption) <= LONGEST_LABEL else "", [])
                self.tables.append(table)
            elif heading := _HEADING.match(line):
                self._open(start, len(heading[1]), line)
            elif above[1].strip() and _UNDERLINE.fullmatch(line):
                self._open(above[0], 1 if "=" in line else 2, f"{above[1]}\n{line}")
            elif _BOLD_LABEL.fullmatch(line) and not above[1].strip():
                self._open(start, _BELOW_HEADINGS, line)
            elif line.rstrip() == _SECTION_END:
                self._close(start + len(line))
            else:
                above, caption = (start, line), above[1].strip() or caption
                continue
            above, caption = (start, ""), ""  # A line of structure is no header or caption of a later table.

    def row_at(self, place: int) -> Span | None:
        """The table row that a cut at this place would break. A header and its rule count as one."""
        if table := self._table_at(place):
            row = bisect_right(table.rows, place, key=lambda row: row[0]) - 1
            start, end = table.rows[row] if row >= 0 else (table.start, table.rows[0][0] - 1)
            if start < place < end:
                return start, end
        return None

    def context(self, place: int, *, title: str = "") -> str:
        """What goes before a slice that begins here: its headings, and its table's caption and header."""
        section = bisect_right(self._sections, place, key=lambda section: section[0]) - 1
        start, path = self._sections[section]
        labels = [text for _, text in (path[:-1] if start == place else path) if text.strip("# ") != title]
        header = ""
        if table := self._table_at(place):
            labels += filter(None, [table.caption])
            header = self._body[table.start : min(place, table.rows[0][0])]
        return "".join(f"{label}\n\n" for label in labels) + (header if len(header) <= LONGEST_HEADER else "")

    def rows_between(self, start: int, end: int) -> list[Span]:
        first = max(0, bisect_right(self.tables, start, key=lambda table: table.start) - 1)
        last = bisect_left(self.tables, end, key=lambda table: table.start)
        return [
            row
            for table in self.tables[first:last]
            for row in table.rows[
                bisect_right(table.rows, start, key=lambda row: row[1]) : bisect_left(table.rows, (end, 0))
            ]
        ]

    def _table_at(self, place: int) -> Table | None:
        before = bisect_right(self.tables, place, key=lambda table: table.start)
        table = self.tables[before - 1] if before else None
        return table if table and table.rows and place < table.rows[-1][1] else None

    def _open(self, start: int, level: int, line: str) -> None:
        outer = [heading for heading in self._sections[-1][1] if heading[0] < level]
        self._sections.append((start, [*outer, (level, line.strip()[:LONGEST_LABEL])]))

    def _close(self, end: int) -> None:
        headings = [heading for heading in self._sections[-1][1] if heading[0] < _BELOW_HEADINGS]
        self._sections.append((end, headings[:-1]))


def _prose_lines(body: str) -> Iterator[tuple[int, str]]:
    """Each line with its start. Those of a code block are blank, since a # there begins a comment."""
    fence = ""
    for line in _LINE.finditer(body):
        found = _FENCE.match(line[0])
        yield line.start(), "" if fence or found else line[0]
        if found and found[1].startswith(fence):
            fence = "" if fence else found[1]
