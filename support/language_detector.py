"""Tells a text's language with py3langid. Use it through `support.languages.detect`.

The model takes most of a second to load and stays in memory, so plain English is recognised without it.
"""

import re
import threading
from functools import cache
from itertools import takewhile
from typing import Any

LONGEST_INPUT = 4000
LONGEST_PROSE = 600
FEWEST_WORDS = 3
OPENING_WORDS = 12
CERTAINTY = 0.75

# With all of its 140 languages, the model spreads a short text's probability over their dialects.
_TAGS = (
    "ar bg bn cs da de el en es fa fi fr he hi hu id it ja ko nl no pl pt ro ru sk sv ta th tr uk ur vi zh"
)
CANDIDATES = _TAGS.split()
# These are common in English, and are no words in the other candidates.
_ENGLISH = re.compile(
    r"the|and|not|with|this|that|have|how|what|why|when|where|which|cannot|you|your|it|does|did|please|from"
    r"|after|there|would|could|should|been|says|get|keeps|again|broken|need(?:s|ed)?|regards"
    r"|\w+n['\u2019]t|i['\u2019](?:m|ve)"
)
# Whoever writes one of these is not writing plain English, even with "IT" or "not found" beside it.
_NOT_ENGLISH = re.compile(
    r"der|das|und|ist|nicht|ich|(?:mein|unser|kein)e?|je|pas|les|une|mon|que|el|los|una|ao|uma|meu"
    r"|.*[^\x00-\x7f\u2019].*"
)
# Other languages have these too, so they count only beside one of those above.
_MAYBE_ENGLISH = re.compile(r"i|my|is|are|was|to|of|for|can|a|an|in|on|or|if|be")
_QUOTED = re.compile(r"```.*?(?:```|\Z)|`[^`\n]*`|\"[^\"\n]*\"|“[^”\n]*”|„[^“\n]*“|^>[^\n]*", re.S | re.M)
_TECHNICAL = re.compile(r"[\d_/\\=@<>{}\[\]]|\w[.:]\w|[a-z][A-Z]")
_WORD = re.compile(r"[^\W\d_]+(?:['\u2019][^\W\d_]+)?")
_WIDE_LETTER = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7af]")

_loading = threading.Lock()


def classify(text: str) -> str:
    if not has_words(text, at_least=FEWEST_WORDS):
        return ""
    prose = _prose(text)
    words = _WORD.findall(prose.casefold())
    opening = takewhile(lambda word: not _NOT_ENGLISH.fullmatch(word), words[:OPENING_WORDS])
    opens_in_english = any(map(_ENGLISH.fullmatch, opening))
    if opens_in_english and _is_plain_english(words):
        return "en"
    with _loading:
        model = _model()
    language, probability = model.classify(prose)
    # A customer's own words come first, and what they paste after them may be in any language.
    if probability < CERTAINTY or (opens_in_english and language != "en"):
        return ""
    return str(language)


def has_words(text: str, *, at_least: int) -> bool:
    """Japanese, Chinese and Thai put no spaces between words, so their letters are counted."""
    prose = _prose(text).casefold()
    return len(set(_WORD.findall(prose))) >= at_least or len(_WIDE_LETTER.findall(prose)) > at_least


def _prose(text: str) -> str:
    """Leaves out quotations, code, paths, addresses and error codes."""
    pieces = _QUOTED.sub(" ", text[:LONGEST_INPUT]).split()
    kept = (piece for piece in pieces if _WIDE_LETTER.search(piece) or not _TECHNICAL.search(piece))
    return " ".join(kept)[:LONGEST_PROSE]


def _is_plain_english(words: list[str]) -> bool:
    common = [word for word in words if _ENGLISH.fullmatch(word) or _MAYBE_ENGLISH.fullmatch(word)]
    return len(common) >= len(words) / 5 and not any(map(_NOT_ENGLISH.fullmatch, words))


@cache
def _model() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    full = LanguageIdentifier.from_model_file(MODEL_FILE)
    full.set_languages(CANDIDATES)
    # A new one lets go of the other languages' weights, which take 24 MB.
    tables = (full.nb_ptc, full.nb_pc, full.nb_classes, full.tk_nextmove, full.tk_output)
    return LanguageIdentifier(*tables, tk_row=full.tk_row, norm_probs=True)
