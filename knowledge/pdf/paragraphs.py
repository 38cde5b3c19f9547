"""Joins the lines of one column or cell into paragraphs, list items and code."""

from itertools import groupby

from knowledge.pdf.blocks import Block, Paragraph
from knowledge.pdf.geometry import BULLET, NUMBER, Line, bounds
from knowledge.pdf.inline import markdown_of

WIDEST_LEADING = 1.9  # from one line of a paragraph to the next, in font sizes


def text_blocks(lines: list[Line], right: float) -> list[Block]:
    """`right` is where the column ends."""
    blocks: list[Block] = []
    for is_typed, group in groupby(lines, key=is_code):
        run = list(group)
        if is_typed and len(run) > 1:
            blocks.append(_code(run))
        else:
            blocks += map(_paragraph, _wrapped(run, right))
    return blocks


def cell_text(lines: list[Line], width: float) -> str:
    """The cell as Markdown. One newline stands where a line wraps, and two where the writer broke it."""
    breaks = [i for i in range(1, len(lines)) if not _wraps_in_cell(lines[i - 1], lines[i], width)]
    edges = zip([0, *breaks], [*breaks, len(lines)], strict=True)
    return "\n\n".join(markdown_of(lines[start:end]) for start, end in edges)


def _wraps_in_cell(above: Line, line: Line, width: float) -> bool:
    is_between_figures = above.text[-1:].isdigit() and line.text.lstrip("$€£")[:1].isdigit()
    return above.wraps_to(line, width) and not is_between_figures and not _starts_item(line)


def _wrapped(lines: list[Line], right: float) -> list[list[Line]]:
    paragraphs = [lines[:1]]
    for index, line in enumerate(lines[1:], start=1):
        if _continues(paragraphs[-1], line, right, lines[index + 1 : index + 2]):
            paragraphs[-1].append(line)
        else:
            paragraphs.append([line])
    return paragraphs


def _continues(paragraph: list[Line], line: Line, right: float, following: list[Line]) -> bool:
    first, above = paragraph[0], paragraph[-1]
    leading = line.y - above.y
    if abs(line.size - above.size) > 0.12 * line.size or leading > WIDEST_LEADING * line.size * 1.1:
        return False
    is_mid_sentence = line.text[:1].islower() and not above.text.endswith((".", ":", "!", "?"))
    # The longest of a few short lines is not a full one.
    is_full = above.wraps_to(line, right - above.left) and (above.width > 15 * above.size or is_mid_sentence)
    if _starts_item(line):
        # A sentence may wrap just before “30.” or a dash.
        is_sentence = is_full and not _starts_item(first) and above.text[-1:].isalpha()
        return is_sentence and abs(line.left - above.left) < 1 and not any(map(_starts_item, following))
    if len(paragraph) > 1 and leading > 1.2 * (above.y - paragraph[-2].y):
        return False
    # A box or a picture may leave a paragraph less room than its column has.
    room = bounds([*paragraph, line, *following]).right if len(above.words) > 4 else right
    if is_mid_sentence and above.width > 0.6 * (min(room, right) - above.left):
        return True
    is_set_apart = any(leading > 1.2 * (below.y - line.y) > 0 for below in following)
    is_indented = len(paragraph) > 1 and line.left > above.left + line.size and abs(line.x - above.x) > 1
    is_unlike = above.is_bold != line.is_bold or leading > WIDEST_LEADING * line.size
    return is_full and not (is_set_apart or is_indented or is_unlike)


def _starts_item(line: Line) -> bool:
    return len(line.words) > 1 and line.words[0].is_marker and not line.words[1].is_attached


def _paragraph(lines: list[Line]) -> Paragraph:
    first, marker = lines[0], ""
    label = first.words[0].text
    if _starts_item(first) and (BULLET.fullmatch(label) or NUMBER.fullmatch(label)):
        marker = label if NUMBER.fullmatch(label) else "-"
        lines = [Line.of(first.words[1:]), *lines[1:]]
    is_bold = all(line.is_bold for line in lines)
    return Paragraph(markdown_of(lines), lines[0].size, round(first.left, 1), marker, is_bold)


def is_code(line: Line) -> bool:
    """Code can hold no link or stroke, and a scan's font says nothing."""
    return all(w.style.is_code and w.style.is_painted and not (w.link or w.is_struck) for w in line.words)


def _code(lines: list[Line]) -> Paragraph:
    left, typed = bounds(lines).left, []
    for line in lines:
        text = ""
        for word in line.words:
            column = round((word.left - left) / (0.6 * word.style.size))
            space = " " if text and not word.is_attached else ""
            text = (text + space).ljust(min(column, 200)) + word.text
        typed.append(text)
    return Paragraph("\n".join(typed), lines[0].size, is_code=True)
