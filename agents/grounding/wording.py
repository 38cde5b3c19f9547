"""Compares texts by their sentences and words. It knows nothing of what they mean."""

import re
import unicodedata

from django.utils.text import Truncator

from knowledge.terms import stems_of

_SENTENCE_END = re.compile(r"\n|(?<=[.!?])\s|(?<=[。！？])")
_LIST_MARKER = re.compile(r"(?m)^[ \t>]*(?:\d{1,3}[.)]|[-+*])[ \t]")
# A number keeps its inner marks, so that 1.5 is not 15. Other marks count only if they mean something.
_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+|~~|[^\w\s*#>`.,;:!?()\[\]\"'‘’“”«»|\\–—。、-]")
_ENGLISH = re.compile(
    r"(?i)\b(?:the|and|you|your|our|it|if|when|then|with|within|are|for|from|that|this|have|not|can|please)\b"
)
_NEGATION = re.compile(r"(?i)\b(?:no|not|never|cannot|unable|\w{2,6}n['’]t)\b")


def one_line(text: str, length: int) -> str:
    return Truncator(" ".join(text.split())).chars(length)


def sentences(text: str) -> list[str]:
    parts = _SENTENCE_END.split(_LIST_MARKER.sub("", text))
    return [part.strip() for part in parts if part.strip()]


def tokens(text: str) -> list[str]:
    """Returns every word, number and symbol in order, without case, punctuation or Markdown."""
    return _TOKEN.findall(unicodedata.normalize("NFKC", _LIST_MARKER.sub("", text)).casefold())


def plain(text: str) -> str:
    """Joins the tokens with a space at each end, so that `in` finds whole words only."""
    return f" {' '.join(tokens(text))} "


def numbers(text: str) -> set[str]:
    return {token for token in tokens(text) if token[0].isdigit()}


def terms(text: str) -> set[str]:
    """Returns the stems of the words that carry meaning, and the numbers."""
    return {stem for stem in stems_of(text) if not stem.isdigit()} | numbers(text)


def are_comparable(*texts: str) -> bool:
    """Whether all are in English. Otherwise they may say the same with no word in common."""
    return all(_ENGLISH.search(text) for text in texts)


def is_negated(text: str) -> bool:
    return bool(_NEGATION.search(text))
