"""Decides what to do with the model's proposal. The first rule that applies wins."""

from dataclasses import dataclass
from enum import StrEnum

from policies.models import Band
from tickets.models import HandoffReason as Reason


class Decision(StrEnum):
    REPAIR = "repair"
    LOOK_UP = "look_up"
    TALK = "talk"
    SPAM = "spam"
    THANKS = "thanks"
    ASK = "ask"
    PROCEED = "proceed"


# A diagnosis with one of these says nothing yet about what the problem is.
INTERIM = [Decision.LOOK_UP, Decision.TALK, Decision.SPAM, Decision.THANKS]


@dataclass(frozen=True)
class Facts:
    wants_person: bool
    band: Band
    is_grounded: bool
    was_repaired: bool
    always_a_person: bool
    questions_left: int
    is_upset: bool = False
    is_only_talk: bool = False  # The reply to it states nothing, so it needs no confidence.
    opens_with_spam: bool = False
    opens_with_thanks: bool = False  # It was a reply to a closed ticket.
    wants_a_look_up: bool = False
    may_look_early: bool = False


def decide(facts: Facts) -> Decision | Reason:
    if facts.wants_person:
        return Reason.HUMAN_REQUESTED
    if facts.is_upset:
        return Reason.UPSET
    if facts.opens_with_spam and not (facts.band == Band.HIGH and facts.is_grounded):
        return Decision.SPAM
    if facts.opens_with_thanks:
        return Decision.THANKS
    if facts.is_only_talk:
        return Decision.TALK
    may_look = facts.may_look_early or (facts.band == Band.HIGH and facts.is_grounded)
    if facts.wants_a_look_up and may_look and not facts.always_a_person:
        return Decision.LOOK_UP
    if facts.band == Band.LOW:
        return Reason.LOW_CONFIDENCE
    if not facts.is_grounded:
        return Reason.UNGROUNDED if facts.was_repaired else Decision.REPAIR
    if facts.always_a_person:
        return Reason.POLICY
    if facts.band == Band.MIDDLE:
        return Decision.ASK if facts.questions_left > 0 else Reason.QUESTIONS_EXHAUSTED
    return Decision.PROCEED


def could_proceed(citations: list[dict[str, str]], grounding_errors: list[str]) -> bool:
    """Whether a stored diagnosis would be grounded in the high band, where it also needs a quote."""
    return bool(citations) and not grounding_errors
