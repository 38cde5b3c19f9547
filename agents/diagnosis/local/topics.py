"""How the local reasoner tells the problems in a message apart, and a question from a fault."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from agents.grounding.keywords import NOT, any_phrase
from agents.grounding.local_answers import CLEAR_MATCH, NO_MATCH
from knowledge.retrieval import Hit
from knowledge.terms import stems_of

MOST_CLAUSES = 12  # A longer text is a story or a log, and is taken as one problem.
RELATED = 0.55  # An article with this share of the best score may be about the same matter.

_ASKS = (
    r"how|what|where|which|why|when (?:do|does|is|will|can)"
    r"|(?:can|could|do|should|am) (?:I|we|you)|(?:is|are|does) (?:there|it|my|the)"
)
_BOUNDARY = re.compile(
    rf"(?<=[a-z)][.!?])\s+|(?<=[!?])\s+|(?<=\w\w\.)\s+|\s*[\n;]\s*|[,:] (?=(?:{_ASKS}|also)\b)"
    rf"|,? (?=(?:and|but|plus) (?:{_ASKS}|also|now|my|our|the|I)\b)",
    re.IGNORECASE,
)
_QUESTION = any_phrase(rf"^(?:(?:and|but|also|so|now|ok|hi|hello|btw|by the way)\W+)*(?:{_ASKS})(?! an? )")
_WISH = any_phrase(
    r"(?:I|we)(?: \w+)? (?:need|want|would like|forgot|forgotten|lost|left)|(?:I|we)['’]d like|^need",
    rf"wonder\w*|looking for|please (?!help|advise|fix)\w+|tell me|{NOT} (?:find|remember)",
    r"by (?:accident|mistake)|accidentally",
)
_TROUBLE = any_phrase(
    rf"{NOT}(?! (?:\w+ )?(?:need|want|know|sure|find|remember|understand|worry|matter|mind|a problem))",
    r"nothing(?! else)|errors?|fail\w*|broke\w*|crash\w*|stop(?:s|ped)|stuck|fr[eo]+z\w+|slow\w*|blank|wrong",
    r"locked|declined|denied|refused|rejected|invalid|missing|disappeared|(?:is|are) full|unable|keeps",
    r"r[au]n out|(?:is|are) still \w+ing(?<!working)|expired|times? out|trouble|problems? with",
)
_ANOTHER = any_phrase(
    r"also|by the way|btw|separately|unrelated|on top of that|in addition|additionally|second(?:ly)?,",
    r"(?:another|one more|other|second) (?:thing|question|problem|issue)|oh,? and|(?:but|and) now|^plus",
    r"(?:too|as well)(?=\W*$)|^\d(?=[.)] )|^p\.?s",
)
_SAYS_NOTHING = set(
    stems_of(
        "something anything everything nothing wrong broken problem issue trouble error weird strange work"
        " fine yesterday today morning suddenly anymore properly like used seems stopped app hi hello need"
        " help please question thanks"
    )
)
_TRIED = any_phrase(r"tried|already|(?:I|we)(?:['’]ve| have)? also \w+[^e\W]ed")
_POINTS_BACK = any_phrase(
    r"it|that|this|these|those|they|them|else|any (?:ideas?|\w+ions)|help|wrong|do(?=\W*$)"
)


@dataclass(frozen=True)
class Topic:
    """Some of the customer's words, and the articles that a search finds for those words alone."""

    text: str
    hits: list[Hit]

    @property
    def confidence(self) -> float:
        return self.hits[0].confidence if self.hits else 0

    @property
    def problem_type(self) -> str:
        return self.hits[0].problem_type if self.confidence >= NO_MATCH else ""

    @property
    def is_clear(self) -> bool:
        return self.confidence >= CLEAR_MATCH

    @property
    def related(self) -> list[Hit]:
        return [hit for hit in self.hits if hit.score >= RELATED * self.hits[0].score]

    def is_related_to(self, problem_type: str) -> bool:
        return any(hit.problem_type == problem_type for hit in self.related)


Search = Callable[[str], Topic]


def clauses(text: str) -> list[str]:
    found: list[str] = []
    for part in filter(None, _BOUNDARY.split(text.strip())):
        if found and _ANOTHER.fullmatch(found[-1]):  # "Also" belongs to what follows it.
            part = f"{found.pop()}, {part}"
        found.append(part)
    return found


def is_a_question(text: str) -> bool:
    return any(each.endswith("?") or _QUESTION.search(each) for each in clauses(text))


def is_a_request(text: str) -> bool:
    return is_a_question(text) or bool(_WISH.search(text))


def has_trouble(text: str) -> bool:
    return bool(_TROUBLE.search(text))


def is_vague(text: str) -> bool:
    return _SAYS_NOTHING.issuperset(stems_of(text))


def is_marked_as_another(text: str) -> bool:
    return bool(_ANOTHER.search(text)) and not _TRIED.search(text)


def stands_alone(text: str) -> bool:
    """Whether it is a question that makes sense without what came before it."""
    return is_a_question(text) and len(stems_of(text)) > 1 and not _POINTS_BACK.search(text)


def kind_of(text: str) -> Literal["question", "fault"]:
    """In doubt it is a fault, which the customer's word alone does not end."""
    told = [
        each for each in clauses(text) if not re.search(r"(?i)\b(?:how (?:do|can|to)|what happens)\b", each)
    ]
    is_a_fault = any(map(has_trouble, told)) or re.search(r"(?i)\b(?:fix|error)\b", text)
    return "question" if is_a_request(text) and not is_a_fault else "fault"


def split(parts: list[str], search: Search) -> list[Topic]:
    """Joins each clause to the topic before it, unless it plainly starts another."""
    if len(parts) > MOST_CLAUSES:
        return [search(" ".join(parts))]
    texts = parts[:1]
    for part in parts[1:]:
        may_start = is_marked_as_another(part) or is_a_request(part) or has_trouble(part)
        if may_start and _are_two(search(texts[-1]), search(part)):
            texts.append(part)
        else:
            texts[-1] += f" {part}"
    return list(map(search, texts))


def _are_two(first: Topic, second: Topic) -> bool:
    if first.problem_type and first.problem_type == second.problem_type:
        return False
    if stands_alone(first.text) and stands_alone(second.text):
        return bool(first.problem_type or second.problem_type) and not (
            second.is_related_to(first.problem_type) and not second.problem_type
        )
    if is_marked_as_another(second.text) and not re.match(r"(?i)(?:and|but) now\b", second.text):
        is_a_matter = first.problem_type or (second.is_clear and has_trouble(first.text))
        return bool(is_a_matter and (second.problem_type or stands_alone(second.text)))
    # A cause and its symptom often match two articles, so "and now" or a full stop takes more.
    is_a_matter = is_a_request(first.text) or has_trouble(first.text)
    are_related = first.is_related_to(second.problem_type) or second.is_related_to(first.problem_type)
    return is_a_matter and first.is_clear and second.is_clear and not are_related
