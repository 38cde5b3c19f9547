"""Finds a quote in its source, whatever the model did to Unicode, spacing, punctuation or Markdown."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from agents.grounding.figures.sources import STRUCK_OUT

SHORTEST_QUOTE = 10  # A quote with fewer letters and digits is found in too many texts to show much.

# Markup with letters or digits in it, which a reader of the rendered text would not copy.
_MARKUP = re.compile(
    r"\]\([^()\s]*\)|^[ \t]*\d{1,3}[.)](?=\s)|^```\w+|&#?\w{2,8};|</?\w{1,10} ?/?>", re.MULTILINE
)
_NUMBER = re.compile(r"\d+(?:[.,:]\d+)*")


def find_quote(quote: str, source: str) -> str | None:
    """Returns the source's own text for the quote, or None if the quote is not in it."""
    return _find(quote, source, source) or _find(_without_markup(quote), _without_markup(source), source)


def was_already_said(text: str, earlier: Iterable[str]) -> bool:
    """Whether `text` repeats one of `earlier`, apart from case, spacing and punctuation."""
    return normalize_text(text) in map(normalize_text, earlier)


def normalize_text(text: str) -> str:
    return "".join(map(_letters, text))


@lru_cache(maxsize=10_000)
def _letters(character: str) -> str:
    plain = unicodedata.normalize("NFKD", character).casefold()
    return "".join(part for part in plain if part.isalnum() or unicodedata.combining(part))


def _without_markup(text: str) -> str:
    return _MARKUP.sub(lambda markup: " " * len(markup[0]), text)


def _find(quote: str, searched: str, source: str) -> str | None:
    wanted, letters = normalize_text(quote), normalize_text(searched)
    if not wanted:
        return source if quote.strip() == source else None
    if len(wanted) < SHORTEST_QUOTE and wanted != letters:
        return None
    places = [place for place, character in enumerate(searched) for _ in _letters(character)]
    for found in re.finditer(f"(?={re.escape(wanted)})", letters):
        start, end = places[found.start()], places[found.start() + len(wanted) - 1] + 1
        # "supported on Linux" is not a quote from "unsupported on Linux".
        if _inside_word(searched, start) or _inside_word(searched, end):
            continue
        # Normalized text has no punctuation, which is all that tells 1.5 from 15.
        if _numbers(quote) != _numbers(searched[start:end]):
            continue
        while start and _is_punctuation(source[start - 1]):
            start -= 1
        while end < len(source) and _is_punctuation(source[end]):
            end += 1
        if _signs(quote) <= _signs(source[max(0, start - 2) : end + 2]):
            return _with_strike_marks(source, start, end)
    return None


def _with_strike_marks(source: str, start: int, end: int) -> str:
    """A quote that begins or ends inside struck-out text is still shown as struck out."""
    opening = closing = ""
    for struck in STRUCK_OUT.finditer(source):
        opening += "~~" if struck.start() < start < struck.end() - 2 else ""
        closing += "~~" if struck.start() + 2 < end < struck.end() else ""
    return opening + source[start:end] + closing


def _inside_word(text: str, place: int) -> bool:
    pair = text[max(0, place - 1) : place + 1]
    around = (found.span() for found in _NUMBER.finditer(text, max(0, place - 2), place + 2))
    is_inside_number = any(start < place < end for start, end in around)
    return is_inside_number or (len(pair) == 2 and pair.isascii() and pair.isalnum())


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(unicodedata.normalize("NFKC", text))


def _signs(text: str) -> set[str]:
    plain = unicodedata.normalize("NFKC", text)
    return {character for character in plain if character == "%" or unicodedata.category(character) == "Sc"}


def _is_punctuation(character: str) -> bool:
    return not (character.isspace() or character.isalnum())
