"""How the local reasoner reads a customer's reply on a ticket. It knows only English."""

import re

from agents.diagnosis.schema import Reading
from agents.grounding.keywords import NOT, any_phrase, shares_a_word
from runbooks.engine import Step

_NOT_HELPED = any_phrase(
    rf"{NOT}\s(?:\w+\s){{0,2}}(?:work|help|fix|solv|resolv|chang|sort)\w*",
    r"still(?! (?:works|working|fine))|unresolved|unsolved|no (?:luck|change|difference|effect|joy)",
    r"same (?:problem|error|issue|thing)|nothing (?:changed|happen\w*|works|worked|helped)|worse",
    r"^no(?:pe)?(?! (?:problem|worries|more))",
)
_FIXED = any_phrase(
    r"works|worked|working|fixed|solved|resolved|sorted|helped|all good|did the trick|that did it"
)
_HEDGED = any_phrase(
    r"but|however|if|hope\w*|maybe|wish|once|until|before|yesterday|used to|almost|partly|stopped"
)
_DONE = any_phrase(r"done|did (?:that|it|this)|tried|finished|completed|followed|ok(?:ay)?")
_YES = any_phrase(r"^(?:yes|yeah|yep|yup)")
_ASKING = any_phrase(r"^(?:how|what|where|which|why|can you|could you)")
_NEGATIVE = any_phrase(NOT, r"no|nope|nah|none|nothing|neither|nor|negative|unable|fail(?:s|ed)?")
_ALL_IS_WELL = any_phrase(
    r"fine|ok(?:ay)?|good|normal(?:ly)?|properly|correctly|smooth(?:ly)?|well|eas(?:y|ily)"
)
_ABILITY = any_phrase(r"able|can|(?:work|start|boot|stop|connect|show|open|load)\w*")
_STATEMENT = any_phrase(
    r"(?:i|it|they|that|there)(?:['’]\w+| (?:is|are|am|do|does|did|can|have|has|was|were|see|\w+(?:ed|s)))",
    r"correct|indeed|right|definitely",
)
_PUZZLED = any_phrase(
    rf"(?:(?:{NOT}|no) (?:\w+ )?(?:know|sure|idea|understand)|unsure) (?:how|what|where|which)",
    r"tell me|explain|(?:like|want|need) to know",
)
_UNSURE = any_phrase(
    rf"(?:{NOT}|no) (?:know|sure|idea)",
    r"^(?:hm+|um+|maybe|perhaps|hi|hello|thanks?(?: you)?|ok(?:ay)?)(?=\W*$)",
)
_SOLVED_OUTRIGHT = any_phrase(
    r"(?:it|that|everything)(?:['’]s| is)? (?:works|worked|working|fixed|solved)(?= now| again|\W*$|[,.!])"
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
    """Returns the reading of a reply to a runbook's question, and the answer that it gives."""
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
        return "no"  # "It is fine" denies the trouble that the question asks about.
    return "yes" if _STATEMENT.search(text) or shares_a_word(text, question) else None
