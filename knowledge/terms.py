"""Turns text into the terms that BM25 matches."""

import re
import unicodedata

from bm25s.stopwords import STOPWORDS_EN_PLUS
from Stemmer import Stemmer

# Thai, Lao, kana, Han and Hangul, where spaces do not mark off words.
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# \w leaves out the vowel signs of Indic scripts.
_RUN = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+)")
_STOPWORDS = frozenset(STOPWORDS_EN_PLUS)


def terms_of(text: str) -> list[str]:
    """Word stems, and pairs of characters for scripts that have no spaces."""
    words = []
    for unspaced, word in _RUN.findall(unicodedata.normalize("NFKC", text).casefold()):
        if unspaced:
            words += [unspaced[start : start + 2] for start in range(max(1, len(unspaced) - 1))]
        elif word not in _STOPWORDS:
            words.append(word)
    # A stemmer cannot be shared between threads, and is cheap to make without its cache.
    return Stemmer("english", 0).stemWords(words)
