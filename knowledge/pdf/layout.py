"""Reads each page as blocks, in the order in which a person reads them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby

import pypdfium2 as pdfium

from knowledge.pdf.aligned_tables import build_table
from knowledge.pdf.bands import bands_of, table_at
from knowledge.pdf.blocks import Block, Paragraph, dump
from knowledge.pdf.columns import split_columns
from knowledge.pdf.geometry import Box, Line, Style, Word, bounds, lines_of
from knowledge.pdf.icons import read_icons
from knowledge.pdf.inline import markdown_of
from knowledge.pdf.margins import Page, split_margins
from knowledge.pdf.paragraphs import text_blocks
from knowledge.pdf.ruled_tables import fold_ruled_tables
from knowledge.pdf.sheet import Sheet
from knowledge.pdf.visibility import seen_words
from knowledge.pdf.words import read_words

NEIGHBOURS = 2  # on each side, since left-hand and right-hand pages may have different headers
DEEPEST_SPLIT = 12
LEADER = re.compile(r"[.·…]{5,}")


def read_document(content: bytes, most_pages: int) -> Iterator[int | str | None]:
    """A reader for `support.pdf`: the number of pages (None if they are locked), then the blocks of each."""
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        if error.err_code not in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise
        yield None
        return
    if len(document) > most_pages:
        yield f"The PDF has {len(document):,} pages; the limit is {most_pages:,}. Split it."
        return
    yield len(document)
    held: list[Page] = []  # Only a few pages are in memory at a time.
    done = 0
    with suppress(pdfium.PdfiumError):  # The pages before a damaged one are still reported.
        for number, page in enumerate(document, start=1):
            held = [*held[-2 * NEIGHBOURS :], _read_page(number, page)]
            if len(held) > NEIGHBOURS:
                yield _written(held[-1 - NEIGHBOURS], held)
                done += 1
    yield from (_written(page, held) for page in held if page.number > done)


def _read_page(number: int, page: pdfium.PdfPage) -> Page:
    sheet = Sheet(page)
    every = read_words(sheet)
    signs = _signs(sheet, every) if every else []
    words = _without_leaders(seen_words(sheet, every))
    words += signs + _bullets(sheet, words) + _linked_images(sheet, every)
    dividers = [rule for rule in sheet.rules if rule.width > rule.height and not _underlines(rule, words)]
    dividers += [Box(s.left, y, s.right, y) for s in sheet.shades for y in (s.top, s.bottom)]
    page.close()
    return Page(number, sheet.box, fold_ruled_tables(sheet, words), dividers, sheet.icons)


def _without_leaders(words: list[Word]) -> list[Word]:
    """The dots that lead to a price or a page number stand for a gap."""
    kept = []
    for is_dots, group in groupby(words, key=lambda word: not word.text.strip(".·…")):
        run = list(group)
        if not (is_dots and LEADER.match("".join(word.text for word in run))):
            kept += [part for word in run for part in _around_leader(word)]
    return kept


def _around_leader(word: Word) -> list[Word]:
    """A word processor types the dots with no space on either side."""
    if len(parts := LEADER.split(word.text)) != 2:
        return [word]
    before, after = (min(0.5 * word.style.size * len(part), word.width / 2) for part in parts)
    first = replace(word, text=parts[0], right=word.left + before)
    second = replace(word, text=parts[1], left=word.right - after, is_attached=False, after_space=True)
    return [part for part in (first, second) if part.text]


def _signs(sheet: Sheet, words: list[Word]) -> list[Word]:
    return [
        _word_at(icon, words, text=sign)
        for icon, sign in read_icons(sheet).items()
        if not any(icon.holds(word.x, word.y) for word in words)
    ]


def _underlines(rule: Box, words: list[Word]) -> bool:
    above = [word for word in words if word.top < rule.y < word.bottom + 1 and word.shared_width(rule) > 0]
    return bool(above) and sum(word.width for word in above) > 0.7 * rule.width


def _bullets(sheet: Sheet, words: list[Word]) -> list[Word]:
    bullets = []
    for dot in sheet.dots[:500]:
        level = (word for word in words if word.top < dot.y < word.bottom)
        beside = (word for word in level if 0 < word.left - dot.right < 1.5 * word.style.size)
        if item := next(beside, None):
            bullets.append(Word(dot.left, item.top, dot.right, item.bottom, "•", item.style, item.order))
    return bullets


def _linked_images(sheet: Sheet, words: list[Word]) -> list[Word]:
    """A link on an image has no words, so it is written as its address."""
    worded = {word.link for word in words}
    pictures = [box for box, _ in sheet.images] + sheet.icons + sheet.shades
    areas = {address: area for area, address in sheet.links if address not in worded}
    return [
        _word_at(area, words, link=address)
        for address, area in areas.items()
        if any(min(area.shared_width(box), area.shared_height(box)) > 0 for box in pictures)
    ]


def _word_at(area: Box, words: list[Word], *, text: str = "", link: str = "") -> Word:
    """Stands for a picture, and takes its size and its place in the order from the word beside it."""
    beside = min(words, key=lambda word: 50 * abs(word.y - area.y) + abs(word.x - area.x), default=None)
    size, order = (beside.style.size, beside.order) if beside else (10, 0)
    top, bottom = area.y - size / 2, area.y + size / 2
    return Word(area.left, top, area.right, bottom, text, Style(size), order, link=link)


def _written(page: Page, held: list[Page]) -> str:
    words, facts = split_margins(page, [other for other in held if other is not page])
    running = [Paragraph(markdown_of([fact]), is_running=True) for fact in facts]
    return dump([*_blocks(words, page), *running])


def _blocks(words: list[Word], page: Page, depth: int = 0) -> list[Block]:
    if not (lines := lines_of(words)):
        return []
    if depth < DEEPEST_SPLIT and (parts := split_columns(lines, page.dividers)):
        return [block for part in parts for block in _blocks(part, page, depth + 1)]
    found: list[Block] = []
    text: list[Line] = []
    bands, right = bands_of(lines), bounds(lines).right
    start = 0
    while start < len(bands):
        band, table = bands[start], table_at(start, bands, page.dividers)
        if table or band.is_table:
            found += text_blocks(text, right)
            ruled = band.lines[0].words[0].blocks
            found += [build_table(table, page.dividers, page.icons)] if table else ruled
            text = []
        else:
            text += band.lines
        start += len(table) or 1
    return found + text_blocks(text, right)
