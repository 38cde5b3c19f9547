"""Reads a customer's text by its keywords, with no model. Only `wants_person` knows more than English."""

import re
from typing import Literal

from knowledge.terms import stems_of


def any_phrase(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_SOMEONE = r"(?:human|person|someone|somebody|agent|representative|operator|manager|staff|support team)"
_PERSON = any_phrase(
    r"(?:talk|speak|chat|connect me|transfer me|put me through|pass me)\s"
    rf"(?:\w+\s)?(?:to|with)\s(?!my |our )(?:\w+\s){{0,2}}{_SOMEONE}",
    r"(?:want|need|get me|give me)\s(?:an?\s)?(?:(?:real|actual|live)\s)?(?:human|person)(?![\w-])",
    r"(?:real|actual|live) (?:human|person)|(?:human|person|agent),? please",
    rf"^\W*{_SOMEONE}(?=\W*$)",
    r"hablar con (?:un|una|alguien)|parler (?:à|avec) (?:un|une|quelqu)|mit einem (?:menschen|mitarbeiter)",
    r"falar com (?:um|uma|alguém)|parlare con (?:un|una|qualcuno)",
)
NOT = r"(?:not|never|no longer|cannot|\w+n['’]t|(?:do|does|did|is|has|wo|ca)nt)"
_NEGATED = re.compile(rf"(?i)(?:{NOT}|no need)\s(?:\w+\s){{0,3}}$")
_CRITICAL = any_phrase(r"hacked|breach\w*|data loss|lost all|outage|smoke|fire")
_HIGH = any_phrase(r"urgent\w*|locked out|charged twice|(?:cannot|can['’]?t) (?:sign|log) ?in")


def wants_person(text: str) -> bool:
    starts = (found.start() for found in _PERSON.finditer(text))
    return any(not _NEGATED.search(text[max(0, start - 40) : start]) for start in starts)


def shares_a_word(text: str, other: str) -> bool:
    return not set(stems_of(text)).isdisjoint(stems_of(other))


def severity(text: str) -> Literal["medium", "high", "critical"]:
    return "critical" if _CRITICAL.search(text) else "high" if _HIGH.search(text) else "medium"
