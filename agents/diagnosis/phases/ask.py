"""Asks the customer a question, because the model is not sure what the problem is."""

from agents.diagnosis import tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.messages import Kind, ask_to_sign_in, hand_off, say
from agents.diagnosis.transitions import Event
from agents.grounding.notices import TELL_ME_MORE, from_reasoner
from agents.models import ToolCall
from support.notices import text_of
from tickets.models import HandoffReason as Reason


def run(context: TicketContext) -> Result:
    problem, question = context.problem, from_reasoner(context.answer.proposal.question) or TELL_ME_MORE()
    if context.was_already_said(text_of(question, "en")):
        detail = "" if context.is_draft else "The AI had only a question that the chat had asked."
        return hand_off(context, Reason.QUESTIONS_EXHAUSTED, detail)

    # Nothing goes ahead while the problem is in doubt, apart from a fix that is up to a person.
    call = problem.call
    is_kept = call and call.source != ToolCall.Source.CHECK and (call.is_awaiting or call.decided_by_id)
    cancelled = [] if is_kept else tool_calls.cancel(problem, "The problem is in doubt.")
    # A fix is still owed its check once the doubt is cleared up, unless the customer says that it failed.
    if context.diagnosis.reading == "not_helped":
        problem.awaits_proof = False
    problem.questions += 1
    context.memory.question_awaits_sign_in = bool(context.look_ups_after_sign_in)
    sign_in = ask_to_sign_in(context) if context.memory.question_awaits_sign_in else []
    return Result(
        Event.ASKED, *cancelled, *sign_in, say(context, Kind.QUESTION, question, diagnosis=context.diagnosis)
    )
