"""Answers a greeting, a "later" or a "never mind". None of them uses up a question or a solution."""

from agents.diagnosis import attention, checks, notices, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Move, Result, Save
from agents.diagnosis.messages import Kind, keep_what_must_be_said, say, say_next
from agents.diagnosis.transitions import Event
from agents.grounding.notices import from_reasoner
from policies.outcomes import Verdict
from support.notices import Words


def run(context: TicketContext) -> Result:
    problem, walk, diagnosis = context.problem, context.walk, context.diagnosis
    if diagnosis.reading == "fixed" and problem.needs_only_their_word:
        problem.await_proof(confirmation=context.last_written)
        return Result(Event.NEEDS_PROOF)
    if diagnosis.reading in ("withdrawn", "fixed") or _leaves_with_no_problem(context):
        agrees = problem.was_told_check_passes and checks.baseline_if(problem, Verdict.PASSED)
        event = Event.FOUND_NOTHING if agrees and not problem.fix else Event.WITHDREW
        return Result(event, *tool_calls.cancel(problem, "The customer no longer needs it."))

    if call := problem.call:
        return tool_calls.go_back_to(context, call)
    owed = [each for each in attention.waiting(context.problems) if each.is_our_move]
    if owed and (diagnosis.reading == "later" or diagnosis.other_problems):
        keep_what_must_be_said(context)
        if diagnosis.reading == "later":
            say_next(context, notices.NO_RUSH_WITH_THAT())
        return Result(Event.SET_ASIDE, Save(problem), Move(owed[0], Event.ITS_TURN))
    at = walk and walk.position()
    if walk and not (at and at.is_with_customer) and not problem.was_told_check_passes:
        say_next(context, _reply(context))
        return Result(Event.NEEDS_A_FIX)
    message = say(context, Kind.SMALL_TALK, _reply(context), diagnosis=diagnosis)
    return Result(Event.REPLIED if problem.diagnosis else Event.ASKED, message)


def _leaves_with_no_problem(context: TicketContext) -> bool:
    """They were asked what they need, and have only thanked us."""
    if context.problem.summary or context.problem.is_identified:
        return False
    is_thanks = context.diagnosis.small_talk == "thanks" and context.answer.task.could_be_thanks
    return is_thanks and context.session.interactions.filter(kind=Kind.SMALL_TALK).exists()


def _reply(context: TicketContext) -> Words:
    """The model's words are in the customer's language, so they are used if they pass the usual check."""
    answer = context.answer
    if answer.proposal.question and not answer.errors_if_asking:
        return from_reasoner(answer.proposal.question)
    if context.diagnosis.small_talk != "greeting":
        is_for_nothing = context.diagnosis.small_talk == "thanks" and not context.problem.summary
        return notices.YOU_ARE_WELCOME() if is_for_nothing else notices.NO_RUSH()
    return notices.STILL_HERE() if context.problem.summary else notices.HELLO()
