"""Why a drafting session left no reply, in words for staff."""

from agents.models import Escalation
from tickets.models import HandoffReason as Reason

_WHY = {
    Reason.LOW_CONFIDENCE: "No article seems to fit this ticket.",
    Reason.NO_KNOWLEDGE: "This product has no validated public article to answer from.",
    Reason.UNGROUNDED: "No article backs the answer that the AI wrote.",
    Reason.QUESTIONS_EXHAUSTED: "The problem is unclear to the AI, and it has no new question to ask.",
    Reason.SOLUTIONS_EXHAUSTED: "The AI found nothing in the articles that the customer has not been told.",
    Reason.MODEL_REQUESTED: "The AI says that this needs a person's own answer.",
    Reason.PROVIDER_FAILED: "The model is unavailable.",
    Reason.KILL_SWITCH: "The kill switch stopped the AI.",
}


def why_no_draft(ending: Escalation) -> str:
    why = _WHY.get(Reason(ending.reason), f"{ending.get_reason_display()}.")
    return f"{why} {ending.detail}".strip()
