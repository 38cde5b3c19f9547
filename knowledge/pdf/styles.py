"""How a run of glyphs is drawn."""

import ctypes
import math
import re

import pypdfium2.raw as raw

from knowledge.pdf.geometry import Box, Style
from knowledge.pdf.sheet import Sheet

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
