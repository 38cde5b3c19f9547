"""Tells which words a person sees, by drawing the page and looking where each word should be.

That finds text in the colour of its background, under a box, clipped, or on a layer that is switched off.
"""

import re

import pypdfium2.raw as raw
from PIL.Image import Image

from knowledge.pdf.geometry import Word
from knowledge.pdf.sheet import Sheet

SMALLEST_SIZE = 1.5
LEAST_CONTRAST = 12  # of 255 shades of grey
BEYOND_LATIN = re.compile(r"[^\x00-\u024f\u2000-\u20cf]")


def seen_words(sheet: Sheet, words: list[Word]) -> list[Word]:
    words = [word for word in words if sheet.box.holds(word.x, word.y) and word.style.size >= SMALLEST_SIZE]
    if not any(word.style.is_painted for word in words):
        return [word for word in words if _is_on_image(sheet, word)]
    # Images are slow to draw, and only white text needs them in order to show.
    if not any(word.style.is_white for word in words):
        for _, image in sheet.images:
            raw.FPDFPageObj_SetIsActive(image, False)
    picture, scale = sheet.picture(1)
    return [word for word in words if _is_seen(sheet, word, picture, scale)]


def _is_seen(sheet: Sheet, word: Word, picture: Image, scale: float) -> bool:
    if not word.style.is_painted:
        return _is_on_image(sheet, word)
    # The edges are left out, where a neighbour or the end of a covering box may show.
    inset = min(word.width / 4, word.style.size / 2)
    is_low = not word.text.strip("_.,")
    left, right = (word.left + inset) * scale, (word.right - inset) * scale
    top, bottom = (word.top + 0.25 * word.height) * scale, (word.bottom - 0.25 * word.height) * scale
    if len(word.text) < 3 or is_low:
        left, top, right, bottom = (edge * scale for edge in (word.left, word.top, word.right, word.bottom))
    patch = picture.crop((int(left), int(top), int(right) + 1, int(bottom) + 1))
    darkest, lightest = patch.im.getextrema()
    if word.style.is_white and sum(patch.histogram()[240:]) > 0.7 * patch.width * patch.height:
        return False  # What shows there is other text, or a line.
    if lightest - darkest >= LEAST_CONTRAST:
        return True
    # A font that is neither in the file nor on this server draws nothing here, though readers see it.
    may_lack_font = not word.style.is_embedded and bool(BEYOND_LATIN.search(word.text))
    return may_lack_font and darkest > 128 and not word.style.is_white


def _is_on_image(sheet: Sheet, word: Word) -> bool:
    """A scan's recognised text lies unpainted on the image of the page."""
    return any(box.holds(word.x, word.y) for box, _ in sheet.images)
