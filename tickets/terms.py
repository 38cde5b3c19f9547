"""Turns text into search terms. Neither database parses text itself, so both find the same."""

import re
import unicodedata

from support import limits

LONGEST = 80
SHORTEST_PREFIX = 3

# Thai, Lao, kana, Han and Hangul, where spaces do not mark off words; and emoji.
_UNSPACED = (
    "\u0e00-\u0eff\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U000323af"
    "\u2600-\u27bf\U0001f300-\U0001faff"
)
_UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
# \w leaves out the vowel signs of Indic scripts.
_WORD = re.compile(rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+")
# Also kept whole: an address, a version and a ticket's number.
_WHOLE = [
    re.compile(pattern, re.ASCII)
    for pattern in (r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+", r"(?<!\d)\d+(?:\.\d+)+", r"#\d+")
]
# Accents, Hebrew and Arabic vowel points, and characters that cannot be seen.
_IGNORED = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u065f\u00ad\u200b-\u200d\u2060\ufe0f]")
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def to_store(text: str) -> str:
    """The text is cut to a message's limit, which keeps it within the 1 MB of a tsvector."""
    text = _fold(text)[: limits.MESSAGE_CHARACTERS]
    # Every other character of a run starts a pair, so this lets a search for one character find them all.
    last_characters = [run[-1] for run in _UNSPACED_RUN.findall(text)]
    numbers = [digits[:LONGEST] for digits in re.findall(r"\d+", text)]  # so that 1042 finds E1042
    return " ".join(dict.fromkeys(_terms(text) + last_characters + numbers))


def to_find(word: str) -> list[str]:
    return list(dict.fromkeys(_terms(_fold(word))))


def is_prefix(term: str) -> bool:
    """Whether a search for the term also finds the longer terms that start with it."""
    if _UNSPACED_RUN.match(term):
        return len(term) == 1
    return len(term) >= SHORTEST_PREFIX and not term.lstrip("#").isdecimal() and "@" not in term


def _fold(text: str) -> str:
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def _terms(text: str) -> list[str]:
    words = [word[:LONGEST] for pattern in (_WORD, *_WHOLE) for word in pattern.findall(text)]
    runs = _UNSPACED_RUN.findall(text)
    return words + [run[start : start + 2] for run in runs for start in range(max(1, len(run) - 1))]
