"""Gives the customer the model's solution, if it is new to them and the budget allows one more."""

from agents.diagnosis import messages
from agents.diagnosis.context import TicketContext, fingerprint
from agents.diagnosis.effects import Result
from agents.diagnosis.messages import Kind, hand_off
from agents.diagnosis.transitions import Event
from support.notices import text_of
from tickets.models import HandoffReason as Reason


def run(context: TicketContext) -> Result:
    advice, context.memory.advice = context.memory.advice, None
    assert advice
    # DECIDE has just compared a reply of this step with its articles.
    if advice is not context.reply and messages.is_outdated(context, advice):
        return Result(Event.NEEDS_THE_MODEL)

    if not advice.text or context.has_used_its_solutions or context.was_already_said(advice.text):
        detail = (
            "" if context.problem.solutions or context.is_draft else "The AI had no new solution to offer."
        )
        return hand_off(context, messages.exhausted_reason(context, Reason.SOLUTIONS_EXHAUSTED), detail)
    if handed_off := messages.hand_off_if_it_failed_before(context, advice.text):
        return handed_off
    context.problem.solutions.append(fingerprint(advice.text))
    context.problem.record_fix(text_of(advice.words, context.ticket.language))
    return messages.answer(context, Kind.SOLUTION, advice)
