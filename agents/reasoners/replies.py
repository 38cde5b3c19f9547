"""The local reasoner's rules for reading a customer's reply. English, apart from asking for a person."""

import re
from typing import Literal

from agents.diagnosis.schema import Reading


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_SOMEONE = r"(?:human|person|someone|somebody|agent|representative|operator|manager|staff|support team)"
_PERSON = _any(
    r"(?:talk|speak|chat|connect me|transfer me|put me through|pass me)\s"
    rf"(?:\w+\s)?(?:to|with)\s(?:\w+\s){{0,2}}{_SOMEONE}",
    r"(?:want|need|get me|give me)\s(?:an?\s)?(?:(?:real|actual|live)\s)?(?:human|person)(?![\w-])",
    r"(?:real|actual|live) (?:human|person)|(?:human|person|agent),? please",
    rf"^\W*{_SOMEONE}(?=\W*$)",
    r"hablar con (?:un|una|alguien)|parler (?:à|avec) (?:un|une|quelqu)|mit einem (?:menschen|mitarbeiter)",
    r"falar com (?:um|uma|alguém)|parlare con (?:un|una|qualcuno)",
)
_NOT = r"(?:not|never|no longer|cannot|\w+n['’]t|(?:do|does|did|is|has|wo|ca)nt)"
_NOT_HELPED = _any(
    rf"{_NOT}\s(?:\w+\s){{0,2}}(?:work|help|fix|solv|resolv|chang|sort)\w*",
    r"still(?! (?:works|working|fine))|unresolved|unsolved|no (?:luck|change|difference|effect|joy)",
    r"same (?:problem|error|issue|thing)|nothing (?:changed|happen\w*|works|worked|helped)|worse|^no(?:pe)?",
)
_FIXED = _any(r"works|worked|working|fixed|solved|resolved|sorted|helped|all good|did the trick|that did it")
_HEDGED = _any(r"but|however|if|hope\w*|maybe|wish|once|until|before|yesterday|used to|almost|partly|stopped")
_DONE = _any(r"done|did (?:that|it|this)|tried|finished|completed|followed|ok(?:ay)?")
_YES = _any(r"^(?:yes|yeah|yep|yup)")
_ASKING = _any(r"^(?:how|what|where|which|why|can you|could you)")
_CRITICAL = _any(r"hacked|breach\w*|data loss|lost all|outage|smoke|fire")
_HIGH = _any(r"urgent\w*|locked out|charged twice|(?:cannot|can['’]?t) (?:sign|log) ?in")


def wants_person(text: str) -> bool:
    return any(
        not re.search(
            rf"(?i)(?:{_NOT}|no need)\s(?:\w+\s){{0,3}}$", text[max(0, found.start() - 40) : found.start()]
        )
        for found in _PERSON.finditer(text)
    )


def read(text: str, *, was_asked_if_it_helped: bool) -> Reading:
    if _NOT_HELPED.search(text):
        return "not_helped"
    if text.rstrip().endswith("?") or _ASKING.search(text):
        return "question"
    if _FIXED.search(text) or (was_asked_if_it_helped and _YES.search(text)):
        return "unclear" if _HEDGED.search(text) else "fixed"
    return "done" if _DONE.search(text) else "unclear"


def severity(text: str) -> Literal["medium", "high", "critical"]:
    return "critical" if _CRITICAL.search(text) else "high" if _HIGH.search(text) else "medium"
