"""A language is a lower-case tag, such as de or pt-br. An empty one is not known yet.

A conversation may be in any language, since the model writes them all. Our own words exist in those of
settings.LANGUAGES, and are English in the rest.
"""

import re
from contextlib import AbstractContextManager
from functools import cache, lru_cache

from babel import Locale, UnknownLocaleError
from babel.localedata import exists
from django.conf import settings
from django.conf.locale import LANG_INFO
from django.utils import translation
from django.utils.text import capfirst

from support import language_detector

LONGEST_TAG = 35
ENGLISH = "en"

# Babel knows these codes, but no customer writes in them.
_NO_LANGUAGE = {"und", "mul", "zxx", "root"}


def supported(language: str) -> str:
    """Returns the nearest language that our own words are translated into, or nothing if there is none."""
    try:
        return translation.get_supported_language_variant(language.lower().replace("_", "-"))
    except LookupError:
        return ""


def offered(language: str) -> str:
    """Returns the language in which a customer of that language gets our own words."""
    return supported(language) or settings.LANGUAGE_CODE


def speaking(language: str) -> AbstractContextManager[None]:
    """Within the block, gettext gives our words as a customer of that language reads them."""
    return translation.override(offered(language))


def active() -> str:
    """Returns the language that gettext speaks now, such as the page's."""
    return translation.get_language() or settings.LANGUAGE_CODE


def detect(text: str) -> str:
    """Returns the language that a customer wrote in, or nothing if the text leaves any doubt."""
    return language_detector.classify(text)


def choose(*texts: str, hint: str) -> str:
    """Returns the language of the first text that shows one, or else the hint, such as the page's."""
    written, hint = next(filter(None, map(detect, texts)), ""), to_tag(hint)
    # A text does not show its region, so a hint of pt-br says more than its pt.
    return hint if written in ("", hint.partition("-")[0]) else written


def prepare(text: str) -> None:
    """Call this before a transaction that will detect the text's language, which may load a model."""
    detect(text)


def says_enough(text: str) -> bool:
    """Whether a reply is long enough to show a change of language. "Ok, thank you" is said everywhere."""
    return language_detector.has_words(text, at_least=4)


def to_tag(words: str | None) -> str:
    """Turns "German", "Deutsch", "de" or "pt_BR" into a tag. Whatever names no language gives nothing."""
    words = " ".join((words or "")[:100].casefold().split())
    unqualified = re.split(r" ?[(,]", words)[0]
    names = _tags_by_name() if len(words) > 2 else {}
    return names.get(words) or _parse(words) or names.get(unqualified, "")


@lru_cache(maxsize=256)
def name_of(language: str) -> str:
    """Returns the English name of a tag, for staff and for prompts."""
    locale = _locale(language)
    return (locale and locale.english_name) or language


def own_name_of(language: str) -> str:
    """Returns a language's name in that language, which is how its speakers look for it."""
    locale = _locale(language)
    return capfirst(locale.display_name or language) if locale else language


@cache
def choices() -> list[tuple[str, str]]:
    """The tags and names that staff pick from: our own languages, and then the others that are detected."""
    ours = [tag for tag, _ in settings.LANGUAGES]
    others = sorted(set(language_detector.CANDIDATES) - set(ours), key=name_of)
    return [(tag, name_of(tag)) for tag in [*ours, *others]]


def base_of(language: str) -> str:
    """Leaves out the region. A script stays, since the reader of one may not read another."""
    return "-".join(part for place, part in enumerate(language.split("-")) if not place or len(part) == 4)


def _parse(tag: str) -> str:
    """Babel fills in what a tag leaves out, so the parts that it does not know are dropped here."""
    parts = tag.replace("_", "-").split("-")
    if not re.fullmatch(r"[a-z]{2,3}(-[a-z]{4})?(-[a-z]{2}|-\d{3})?", "-".join(parts)):
        return ""
    if parts[0] in _NO_LANGUAGE:
        return ""
    while parts and not _locale("-".join(parts)):
        parts.pop()
    locale = _locale("-".join(parts))
    if locale is None:
        return ""
    known = [locale.language, locale.script, locale.territory if len(parts[-1]) != 4 and parts[1:] else None]
    return "-".join(filter(None, known)).lower()


def _locale(tag: str) -> Locale | None:
    try:
        return Locale.parse(tag, sep="-")
    except (ValueError, UnknownLocaleError):
        return None


@cache
def _tags_by_name() -> dict[str, str]:
    """Holds each language's English name, and its own name where Django knows that."""
    own = {str(info["name_local"]): code for code, info in LANG_INFO.items() if "name_local" in info}
    english = {name: code for code, name in Locale("en").languages.items() if code not in _NO_LANGUAGE}
    named = {**own, **english, "Mandarin": "zh", "Farsi": "fa"}
    tags = {name.casefold(): code.replace("_", "-").lower() for name, code in named.items()}
    return {name: tag for name, tag in tags.items() if exists(tag.partition("-")[0])}
