"""Answers a greeting, a "later" or a "never mind". None of them uses up a question or a solution."""

from agents.diagnosis import checks, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import Kind, say
from agents.diagnosis.transitions import Event
from policies.outcomes import Verdict

HELLO = "Hello! What can I help you with?"
STILL_HERE = "Hello! I am here. Tell me how it is going, and we will carry on from there."
NO_RUSH = "There is no rush. Tell me how it goes, and we will carry on from there."


def run(context: TicketContext) -> Result:
    problem, walk = context.problem, context.walk
    if context.diagnosis.reading in ("withdrawn", "fixed"):
        agrees = problem.was_told_check_passes and checks.baseline_if(problem, Verdict.PASSED)
        event = Event.FOUND_NOTHING if agrees and not problem.fix else Event.WITHDREW
        return Result(event, *tool_calls.cancel(problem, "The customer no longer needs it."))

    if call := problem.call:
        return tool_calls.go_back_to(context, call)
    at = walk and walk.position()
    if walk and not (at and at.is_with_customer) and not problem.was_told_check_passes:
        context.memory.preface.append(Reply(text=_reply(context)))
        return Result(Event.NEEDS_A_FIX)
    message = say(context, Kind.SMALL_TALK, _reply(context), diagnosis=context.diagnosis)
    return Result(Event.REPLIED if problem.diagnosis else Event.ASKED, message)


def _reply(context: TicketContext) -> str:
    """The model's words are in the customer's language, so they are used if they pass the usual check."""
    answer = context.answer
    if answer.proposal.question and not answer.errors_if_asking:
        return answer.proposal.question
    if context.diagnosis.small_talk != "greeting":
        return NO_RUSH
    return STILL_HERE if context.problem.summary else HELLO
