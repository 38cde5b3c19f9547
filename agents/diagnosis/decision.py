"""Decides what to do with the model's proposal. The first rule that applies wins."""

from dataclasses import dataclass
from enum import StrEnum

from policies.models import Band
from tickets.models import HandoffReason as Reason


class Move(StrEnum):
    REPAIR = "repair"
    ASK = "ask"
    PROCEED = "proceed"


@dataclass(frozen=True)
class Facts:
    wants_person: bool
    band: Band
    is_grounded: bool
    was_repaired: bool
    always_a_person: bool
    questions_left: int


def decide(facts: Facts) -> Move | Reason:
    if facts.wants_person:
        return Reason.HUMAN_REQUESTED
    if facts.band == Band.LOW:
        return Reason.LOW_CONFIDENCE
    if not facts.is_grounded:
        return Reason.UNGROUNDED if facts.was_repaired else Move.REPAIR
    if facts.always_a_person:
        return Reason.POLICY
    if facts.band == Band.MIDDLE:
        return Move.ASK if facts.questions_left > 0 else Reason.QUESTIONS_EXHAUSTED
    return Move.PROCEED


def could_proceed(citations: list[dict[str, str]], grounding_errors: list[str]) -> bool:
    """Whether a stored diagnosis would be grounded in the high band, where it also needs a quote."""
    return bool(citations) and not grounding_errors
