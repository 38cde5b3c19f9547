"""The local reasoner's rules for reading a customer's reply. English, apart from asking for a person."""

import re
from typing import Literal

from agents.diagnosis.schema import Reading
from knowledge.terms import stems_of
from runbooks.engine import Step


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b", re.IGNORECASE)


_SOMEONE = r"(?:human|person|someone|somebody|agent|representative|operator|manager|staff|support team)"
_PERSON = _any(
    r"(?:talk|speak|chat|connect me|transfer me|put me through|pass me)\s"
    rf"(?:\w+\s)?(?:to|with)\s(?!my |our )(?:\w+\s){{0,2}}{_SOMEONE}",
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
    r"same (?:problem|error|issue|thing)|nothing (?:changed|happen\w*|works|worked|helped)|worse",
    r"^no(?:pe)?(?! (?:problem|worries|more))",
)
_FIXED = _any(r"works|worked|working|fixed|solved|resolved|sorted|helped|all good|did the trick|that did it")
_HEDGED = _any(r"but|however|if|hope\w*|maybe|wish|once|until|before|yesterday|used to|almost|partly|stopped")
_DONE = _any(r"done|did (?:that|it|this)|tried|finished|completed|followed|ok(?:ay)?")
_YES = _any(r"^(?:yes|yeah|yep|yup)")
_ASKING = _any(r"^(?:how|what|where|which|why|can you|could you)")
_NEGATIVE = _any(_NOT, r"no|nope|nah|none|nothing|neither|nor|negative|unable|fail(?:s|ed)?")
_ALL_IS_WELL = _any(r"fine|ok(?:ay)?|good|normal(?:ly)?|properly|correctly|smooth(?:ly)?|well|eas(?:y|ily)")
_ABILITY = _any(r"able|can|(?:work|start|boot|stop|connect|show|open|load)\w*")
_STATEMENT = _any(
    r"(?:i|it|they|that|there)(?:['’]\w+| (?:is|are|am|do|does|did|can|have|has|was|were|see|\w+(?:ed|s)))",
    r"correct|indeed|right|definitely",
)
_PUZZLED = _any(
    rf"(?:(?:{_NOT}|no) (?:\w+ )?(?:know|sure|idea|understand)|unsure) (?:how|what|where|which)",
    r"tell me|explain|(?:like|want|need) to know",
)
_UNSURE = _any(
    rf"(?:{_NOT}|no) (?:know|sure|idea)",
    r"^(?:hm+|um+|maybe|perhaps|hi|hello|thanks?(?: you)?|ok(?:ay)?)(?=\W*$)",
)
_SOLVED_OUTRIGHT = _any(
    r"(?:it|that|everything)(?:['’]s| is)? (?:works|worked|working|fixed|solved)(?= now| again|\W*$|[,.!])"
)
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


def read_at_step(text: str, step: Step) -> tuple[Reading, str | None]:
    """The reading of a reply to a runbook's question, and the answer that it gives."""
    if exact := step.answer_named(text.strip(" .!")):
        return "answer", exact.label
    if "?" in text or _PUZZLED.search(text):
        return "question", None
    if _UNSURE.search(text):
        return "unclear", None
    is_doubtful = _NEGATIVE.search(text) or _HEDGED.search(text)
    if _SOLVED_OUTRIGHT.search(text) and not is_doubtful and not _FIXED.search(step.text):
        return "fixed", None
    if not step.answers:
        return "answer", None
    if {label.casefold() for label in step.labels} == {"yes", "no"}:
        answer = _yes_or_no(text, step.text)
        return ("answer", answer) if answer else ("unclear", None)
    named = [label for label in step.labels if re.search(rf"(?i)(?<!\w){re.escape(label)}(?!\w)", text)]
    return ("answer", named[0]) if len(named) == 1 and not _NEGATIVE.search(text) else ("unclear", None)


def _yes_or_no(text: str, question: str) -> str | None:
    if _YES.search(text):
        return "yes"
    if _NEGATIVE.search(text):
        return "no"
    if _ALL_IS_WELL.search(text) and not (_ALL_IS_WELL.search(question) or _ABILITY.search(question)):
        return "no"  # "it is fine", to a question that asks after a fault
    return "yes" if _STATEMENT.search(text) or shares_a_word(text, question) else None


def shares_a_word(text: str, other: str) -> bool:
    return not set(stems_of(text)).isdisjoint(stems_of(other))


def severity(text: str) -> Literal["medium", "high", "critical"]:
    return "critical" if _CRITICAL.search(text) else "high" if _HIGH.search(text) else "medium"
