"""Joins the blocks of all pages into one Markdown text."""

import re
from collections import Counter
from collections.abc import Callable

from knowledge.markup.grids import markdown_table
from knowledge.pdf.blocks import Block, Paragraph, Table

LONGEST_HEADING = 150
PRICE = re.compile(r"[$€£] ?\d|\d ?[$€£]")
BLOCK_MARK = re.compile(r"^(#{1,6}(?= |$)|>|[-+](?= |$)|[-=]{2,}$|~~~)|^(\d{1,9})([.)])(?= |$)")
BROKEN_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]+)([-‐])\n(?=([^\W\d_]+))")
# No space belongs after a hyphen or slash that ends a line, nor in Chinese or Japanese.
SEAMLESS = re.compile(r"(?<=\S[-/])\n(?!\n)|(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff])")


def write_article(pages: list[list[Block]]) -> str:
    blocks = _joined(pages)
    unwrap = _unwrapper(blocks)
    levels = _heading_levels(blocks)
    parts: list[str] = []
    items: list[Paragraph] = []  # the list item in hand, after those that it is nested in
    for block in blocks:
        if isinstance(block, Table):
            text, items = _table(block, unwrap), []
        elif block.is_code:
            fence = "`" * max(3, 1 + max(map(len, re.findall("`+", block.text)), default=0))
            text, items = f"{fence}\n{block.text}\n{fence}", []
        elif (level := levels.get(round(block.size))) and _may_be_heading(block.text):
            text, items = " ".join(filter(None, ["#" * level, block.marker, unwrap(block.text)])), []
        elif block.marker:
            is_first = not items
            items = [*(item for item in items if item.left < block.left - block.size * 0.8), block]
            indent = " " * sum(len(item.marker) + 1 for item in items[:-1])
            text = f"{indent}{block.marker} {_as_text(unwrap(block.text))}"
            if not is_first:
                parts[-1] = "\n"
        else:
            text, items = _as_text(unwrap(block.text)), []
        parts += [text, "\n\n"]
    return "".join(parts).strip()


def _joined(pages: list[list[Block]]) -> list[Block]:
    """Mends what the end of a page or a column has cut in two. Headers and footers come last, once each."""
    blocks: list[Block] = []
    running: dict[str, Block] = {}
    for page in pages:
        for index, block in enumerate(page):
            match blocks[-1] if blocks else None, block:
                case _, Paragraph(is_running=True, text=text):
                    running[text] = block
                case Paragraph() as above, Paragraph() as below if _is_cut_sentence(above, below):
                    above.text += f"\n{below.text}"
                case Table() as above, Table() as below if index == 0 and _join_tables(above, below):
                    pass
                case _:
                    blocks.append(block)
    return [*blocks, *running.values()]


def _is_cut_sentence(above: Paragraph, below: Paragraph) -> bool:
    is_alike = above.size == below.size and not (above.is_code or below.is_code or below.marker)
    is_open = ("\n" in above.text or len(above.text) > 70) and not above.text.endswith((".", ":", "!", "?"))
    return is_alike and is_open and below.text[:1].islower()


def _join_tables(above: Table, below: Table) -> bool:
    """Adds the rows to the table above, if they go on from there."""
    header = above.rows[: above.header_rows]
    if below.rows[: len(header)] == header:
        above.rows += below.rows[len(header) :]
        return True
    # Without lines, a column that is empty on this page does not show at all.
    places = [_column_at(above, left, right) for left, right in below.columns]
    is_new = below.has_bold_header or (not above.has_bold_header and _has_figures_under_words(below))
    if is_new or None in places or len(set(places)) < len(places):
        return False
    for row in below.rows:
        cells = dict(zip(places, row, strict=True))
        above.rows.append([cells.get(index, "") for index in range(len(above.columns))])
    return True


def _has_figures_under_words(table: Table) -> bool:
    first, *rest = ([bool(re.search(r"\d", cell)) for cell in row] for row in table.rows)
    return all(table.rows[0]) and not any(first) and bool(rest) and all(map(any, rest))


def _column_at(table: Table, left: float, right: float) -> int | None:
    met = [i for i, (start, end) in enumerate(table.columns) if min(right, end) - max(left, start) > 2]
    return met[0] if len(met) == 1 else None


def _table(table: Table, unwrap: Callable[[str], str]) -> str:
    rows = [["\n".join(map(unwrap, cell.split("\n\n"))) for cell in row] for row in table.rows]
    if len(rows) == 1:
        return _as_text(" ".join(" ".join(dict.fromkeys(rows[0])).split()))
    # Numbered steps, and labels with their values or prices, start with no header.
    is_priced = len(rows[0]) == 2 and PRICE.search(rows[0][1])
    is_headless = not table.has_bold_header and (rows[0][0] == "1" or rows[0][0].endswith(":") or is_priced)
    return markdown_table(rows, header_rows=0 if is_headless else table.header_rows)


def _may_be_heading(text: str) -> bool:
    return len(text) <= LONGEST_HEADING and not text.endswith((".", ",", ";"))


def _heading_levels(blocks: list[Block]) -> dict[int, int]:
    """The heading level of each font size that is clearly above that of the body text."""
    amounts: Counter[int] = Counter()
    for block in blocks:
        if isinstance(block, Table):
            amounts[round(block.size)] += sum(map(len, block.rows[0]))  # Tables are often in smaller type.
        elif not block.is_code:
            amounts[round(block.size)] += len(block.text) * (1 if block.is_bold else 4)
    body = max(amounts, key=amounts.__getitem__, default=0)
    larger = sorted((size for size in amounts if size > 1.12 * body), reverse=True)
    return {size: min(level, 6) for level, size in enumerate(larger, start=1)}


def _unwrapper(blocks: list[Block]) -> Callable[[str], str]:
    """The rest of the document tells whether a hyphen that ends a line is part of its word."""
    text = " ".join(block.text for block in blocks if isinstance(block, Paragraph)).lower()
    known = set(re.findall(r"\w+(?:-\w+)?", re.sub(r"(?<!\w)\w+[-‐]\n\w+", "", text)))
    is_hyphenated = sum(start + end in known for start, _, end in BROKEN_WORD.findall(text)) > 2

    def mend(found: re.Match[str]) -> str:
        start, end = found[1].lower(), found[3].lower()
        is_compound = f"{start}-{end}" in known or {start, end} <= known or not found[3].islower()
        # A browser hyphenates with U+2010.
        is_one_word = found[2] == "‐" or start + end in known or (is_hyphenated and not is_compound)
        return found[1] if is_one_word else found[0]

    return lambda text: SEAMLESS.sub("", BROKEN_WORD.sub(mend, text)).replace("\n", " ")


def _as_text(text: str) -> str:
    """Escapes the text's first characters, so that they start no heading, quotation or list."""
    return BLOCK_MARK.sub(lambda found: f"\\{found[1]}" if found[1] else f"{found[2]}\\{found[3]}", text)
