"""Puts a page's glyphs together as words, each with its style, its link and whether it is struck out."""

import ctypes
import math
import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

import pypdfium2.raw as raw

from knowledge.pdf.geometry import Box, Style, Word, is_right_to_left
from knowledge.pdf.sheet import Sheet

LETTERS = {
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)},  # ligatures
    **dict.fromkeys([*range(32), 0x200B, 0xFEFF, 0xFFFF], ""),
    **dict.fromkeys([0x2, 0xFFFE, 0xAD], "-"),  # PDFium's codes for a hyphen that ends a line
    0xF0B7: "•",
    0xF00C: "✓",  # in Font Awesome
    0xF00D: "✗",
}
# Word's ticks and bullets are letters of this font, and come with or without a private-use offset.
WINGDINGS = dict(zip(b"\xfb\xfc\xfd\xfe\xa7\xa8\x6c\x6e\x6f\x76\xd8\xe0", "✗✓☒☑▪☐●■☐❖➢→", strict=True))
RAISED = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
WATERMARK_SIZE = 24
BOLD_FONT = re.compile(r"bold|black|heavy|demi|-medi$|cmbx|sfbx", re.IGNORECASE)
CODE_FONT = re.compile(r"mono(?!type)|courier|consolas|menlo|nimbusmon|cm(sl)?tt|sftt", re.IGNORECASE)


class Styles:
    """A browser draws each glyph as a run of its own, so a style is worked out once and then looked up."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet = sheet
        self._known: dict[tuple[object, ...], Style] = {}
        self._matrix, self._x, self._y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
        self._colour = [ctypes.c_uint() for _ in "rgba"]

    def of(self, index: int, run: object, glyph: Box) -> tuple[Style, float]:
        """The style and the baseline of the glyph at this index."""
        text, matrix = self._sheet.text.raw, self._matrix
        raw.FPDFText_GetMatrix(text, index, matrix)
        raw.FPDFText_GetCharOrigin(text, index, self._x, self._y)
        has_colour = raw.FPDFText_GetFillColor(text, index, *self._colour)
        colour = tuple(part.value for part in self._colour) if has_colour else (0, 0, 0, 255)
        font, mode = raw.FPDFTextObj_GetFont(run), raw.FPDFTextObj_GetTextRenderMode(run)
        size = abs(raw.FPDFText_GetFontSize(text, index)) * math.hypot(matrix.c, matrix.d)
        if (key := (bytes(font), mode, size, colour, matrix.a, matrix.b)) not in self._known:
            raw.FPDFFont_GetBaseFontName(font, buffer := ctypes.create_string_buffer(256), len(buffer))
            name = str(buffer.value).lower()[2:-1]
            turn = (math.degrees(math.atan2(matrix.b, matrix.a)) - self._sheet.rotation) % 360
            grey = 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2]
            self._known[key] = Style(
                size=max(0.1, round(size, 1)) if size > glyph.height / 8 else 10,  # Bitmap fonts state none.
                font=name,
                is_bold=bool(BOLD_FONT.search(name)) or mode == raw.FPDF_TEXTRENDERMODE_FILL_STROKE,
                is_code=bool(CODE_FONT.search(name)),
                is_upright=not 10 < turn < 350,
                is_white=mode == raw.FPDF_TEXTRENDERMODE_FILL and grey > 240,
                is_painted=mode != raw.FPDF_TEXTRENDERMODE_INVISIBLE and colour[3] > 0,
                is_embedded=bool(raw.FPDFFont_GetIsEmbedded(font)),
            )
        return self._known[key], self._sheet.place(self._x.value, self._y.value)[1]


def read_words(sheet: Sheet) -> list[Word]:
    words: list[Word] = []
    text, rectangle = sheet.text.raw, raw.FS_RECTF()
    strokes = [rule for rule in sheet.rules if rule.width > max(2, rule.height)] + sheet.slashes
    last, last_run, word = None, None, None
    after_space = is_guessed_space = False
    styles = Styles(sheet)
    for index in range(sheet.text.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        letters = LETTERS.get(code, chr(code) if code < 0x110000 else "")
        if not letters or letters.isspace():
            if raw.FPDFText_IsGenerated(text, index):
                is_guessed_space = code == 32
            elif letters or code in (9, 10, 13):
                after_space = True
            continue
        raw.FPDFText_GetLooseCharBox(text, index, rectangle)
        box = sheet.place_box(rectangle.left, rectangle.bottom, rectangle.right, rectangle.top)
        # The glyphs that one instruction draws share their style and baseline.
        item = raw.FPDFText_GetTextObject(text, index)
        if (run := bytes(item)) != last_run:
            last_run, (style, baseline) = run, styles.of(index, item, box)
            after_space = after_space or run in sheet.runs_after_space
            middle = baseline - 0.3 * style.size
            links = [link for link in sheet.links if link[0].top <= middle <= link[0].bottom]
            strikes = [line for line in strokes if style.is_upright and _strikes(line, baseline, style.size)]
        if style.is_upright:
            box.top, box.bottom = baseline - 0.8 * style.size, baseline + 0.2 * style.size
        elif style.size > WATERMARK_SIZE:
            continue
        if "wingdings" in style.font:
            letters = WINGDINGS.get(code & 0xFF, letters) if code >> 8 in (0, 0xF0) else letters
        link = next((address for area, address in links if area.left <= box.x <= area.right), "")
        is_struck = any(line.left <= box.x <= line.right for line in strikes) if strikes else False
        if is_right_to_left(letters):  # These come in no dependable order, so each is placed by itself.
            after_space = True
        is_attached = word is not None and not after_space and _follows(word, box, is_guessed_space)
        if last and not (style.is_upright or last.style.is_upright) and _is_near(last, box):
            # Sideways text, such as a column's heading, is kept as one word.
            _extend(word := last, box, letters if is_attached else f" {letters}")
        elif word and is_attached and (word.style, word.link, word.is_struck) == (style, link, is_struck):
            _extend(word, box, letters)
        else:
            marks = (len(words), after_space, is_attached, link, is_struck)
            words.append(last := Word(box.left, box.top, box.right, box.bottom, letters, style, *marks))
            word = None if is_right_to_left(letters) else last
        after_space = is_guessed_space = False
    _settle_spaces(words)
    return _tidied(words)


def _strikes(line: Box, baseline: float, size: float) -> bool:
    """An underline is at the baseline or below it, and a table's rule is clear of the small letters."""
    return 0.12 * size < baseline - line.y < 0.55 * size and line.height < 2 * size


def _follows(word: Word, glyph: Box, is_guessed_space: bool) -> bool:
    if not word.style.is_upright:
        return _is_near(word, glyph)
    is_next = word.shared_width(glyph) > (-0.08 if is_guessed_space else -0.2) * word.style.size
    if is_guessed_space and "ital" in word.style.font:  # A slanted letter leans over the space after it.
        return False
    return is_next and word.shared_height(glyph) > 0.3 * min(word.height, glyph.height)


def _is_near(word: Word, glyph: Box) -> bool:
    shared = word.shared_width(glyph), word.shared_height(glyph)
    return min(shared) > -0.6 * word.style.size and max(shared) > 0


def _extend(word: Word, glyph: Box, letters: str) -> None:
    word.text += letters
    word.left, word.right = min(word.left, glyph.left), max(word.right, glyph.right)
    if not word.style.is_upright:
        word.top, word.bottom = min(word.top, glyph.top), max(word.bottom, glyph.bottom)


def _settle_spaces(words: list[Word]) -> None:
    """Some programs type a space between words, and others only leave a gap."""
    close = [
        (one, other)
        for one, other in pairwise(words)
        if not other.is_attached and one.shared_height(other) > 0 and other.left - one.right < one.height / 2
    ]
    typed = sum(other.after_space for _, other in close)
    # Letters that are spaced out, as in a heading, are parted by gaps alone.
    letters = [b for a, b in close if not b.after_space and len(a.text) < 3 and len(b.text) < 3]
    if 2 * typed < len(close) - len(letters):
        for word in words:
            word.after_space = True
    elif typed:
        for word in letters:
            word.is_attached = word.after_space = word.text.isalpha()


def _tidied(words: list[Word]) -> list[Word]:
    kept: list[Word] = []
    drawn: dict[tuple[str, int], list[Word]] = {}
    for word in words:
        if not word.text.isascii():  # PDFium gives a character beyond U+FFFF as two halves.
            word.text = word.text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        if not word.text:
            continue
        # Some programs make text bold, or give it a shadow, by drawing it twice.
        twins = (twin for row in (-1, 0, 1) for twin in drawn.get((word.text, int(word.y / 2) + row), ()))
        if twin := next((twin for twin in twins if twin.shared_width(word) > 0.6 * word.width), None):
            is_white = twin.style.is_white and word.style.is_white
            twin.style = replace(twin.style, is_bold=True, is_white=is_white)
            continue
        drawn.setdefault((word.text, int(word.y / 2)), []).append(word)
        if word.is_attached and kept and _is_raised(word, kept[-1]):
            # Otherwise “$49” with footnote 1 would read as $491.
            word.text, word.top, word.bottom = word.text.translate(RAISED), kept[-1].top, kept[-1].bottom
        if word.is_attached and kept and (kept[-1].text[-1] + word.text[0]).encode().isalnum():
            # A link's area may end inside a word, which is then linked whole or not at all.
            word.link = kept[-1].link = max(word, kept[-1], key=lambda part: part.width).link
        kept.append(word)
    return kept


def _is_raised(word: Word, before: Word) -> bool:
    return word.style.size < 0.9 * before.style.size and before.bottom - word.bottom > 0.2 * before.style.size
