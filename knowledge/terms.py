"""Turns text into the terms that BM25 matches."""

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse

from bm25s.stopwords import STOPWORDS_EN_PLUS
from Stemmer import Stemmer

FRAGMENT = 4

# Thai, Lao, kana, Han and Hangul, where spaces do not mark off words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# \w leaves out the vowel signs of Indic scripts.
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]+|[\u0900-\u0963\u0966-\u0dff])+)")
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}
_STOPWORDS = frozenset(STOPWORDS_EN_PLUS)
# Japanese writes its endings and particles in hiragana.
_GRAMMAR = re.compile("[\u3040-\u309f].|.[はがをにのでともへ]")


def stems_of(text: str) -> list[str]:
    return list(map(_stem, _words(text)))


def fragments_of(text: str) -> list[str]:
    """Overlapping pieces of each word, most of which survive a typo."""
    return [piece for word in _words(text) for piece in _windows(f" {word} ", FRAGMENT)]


def without_grammar(terms: set[str]) -> set[str]:
    """Leaves out the pairs that a Japanese question shares with any article, unless it has no others."""
    return {term for term in terms if term.isascii() or not _GRAMMAR.fullmatch(term.strip())} or terms


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer cannot be shared between threads, and is cheap to make without its cache.
    return Stemmer("english", 0).stemWord(word)


def _words(text: str) -> list[str]:
    """Pairs of characters stand in for words in scripts that have no spaces."""
    text = unicodedata.normalize("NFKC", text)
    if text.isascii():  # as most text is, and this is several times as quick
        return list(filterfalse(_STOPWORDS.__contains__, text.translate(_ASCII_WORDS).split()))
    words = []
    for unspaced, word in _RUN.findall(text.casefold()):
        if unspaced:
            words += _windows(unspaced, 2)
        elif word not in _STOPWORDS:
            words.append(word)
    return words


def _windows(text: str, size: int) -> list[str]:
    return [text[start : start + size] for start in range(max(1, len(text) - size + 1))]
