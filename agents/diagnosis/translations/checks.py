"""The check on a translation, whoever wrote it."""

import re
from collections.abc import Iterator, Sequence

from agents.grounding.evidence import Evidence, shorten
from agents.grounding.links import foreign_links
from policies.expressions.errors import Undecided
from policies.expressions.templates import Placeholder, split

LONGEST_GROWTH = 3  # A translation may be this many times as long as its original,
ROOM_TO_GROW = 100  # and this many characters more.
# Japanese and Chinese put no space after a unit or a link, which would then be read as part of a word.
_CHANGE_OF_SCRIPT = re.compile(r"(?<=[A-Za-z/])(?=[\u3000-\u9fff])")
# What is a figure in one language is often an article in another: "1 hour", "an hour", "une heure".
_ONE = re.compile(r"(?i)\b(?:an?|each|every|per|ein(?:e[mnrs]?)?|un[ae]?|uma?)\b")


def errors_in(originals: Sequence[str], texts: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Yields each error with the place of its text."""
    meanings = {original.casefold(): place for place, original in enumerate(originals)}
    for place, (original, text) in enumerate(zip(originals, texts, strict=True)):
        yield from ((place, error) for error in _errors(original, text))
        # A customer's answer must lead to one branch, in either language.
        other = meanings.setdefault(text.casefold(), place)
        if text and originals[other].casefold() != original.casefold():
            yield place, f"“{shorten(text)}” already stands for “{shorten(originals[other])}”."


def _errors(original: str, text: str) -> Iterator[str]:
    if not text:
        yield "The translation is empty."
    elif len(text) > (limit := LONGEST_GROWTH * len(original) + ROOM_TO_GROW):
        yield f"The translation has {len(text):,} characters; the limit is {limit:,}."
    elif len(original.splitlines()) == 1 < len(text.splitlines()):
        yield "The translation must be one line, as the original is."
    elif _braces(text) != _braces(original):
        yield "Whatever stands in braces must be the same as in the original."
    elif text != original:
        original, text = (_CHANGE_OF_SCRIPT.sub(" ", each) for each in (original, text))
        for link in _links_only_in(text, besides=original):
            yield f"The link {link} is not in the original."
        for link in _links_only_in(original, besides=text):
            yield f"The link {link} is missing."
        for figure in _figures_only_in(text, besides=original):
            yield f"The figure “{figure}” is not in the original."
        for figure in _figures_only_in(original, besides=text):
            yield f"The figure “{figure}” is missing."


def _links_only_in(text: str, *, besides: str) -> list[str]:
    return [shorten(link) for link in foreign_links(text, [besides])]


def _figures_only_in(text: str, *, besides: str) -> list[str]:
    return Evidence(trusted=[besides, _ONE.sub("1", besides)]).unsupported_figures(text)


def _braces(text: str) -> list[str] | None:
    try:
        return sorted(part.expression for part in split(text, escapes=True) if isinstance(part, Placeholder))
    except Undecided:
        return None
