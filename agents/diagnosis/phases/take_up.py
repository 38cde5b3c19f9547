"""Takes up a problem that has waited for its turn or for a sign-in, from where it stood."""

from agents.diagnosis import checks, notices, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.messages import Kind, say, say_next
from agents.diagnosis.transitions import Event
from agents.models import Translation
from policies.outcomes import Verdict


def run(context: TicketContext) -> Result:
    problem, call = context.problem, context.problem.call
    if problem.diagnosis is None and not problem.is_answered_question:
        return Result(Event.NEEDS_THE_MODEL)
    if checks.watch_passed(problem) or (problem.awaits_proof and not call):
        return Result(Event.NEEDS_PROOF)
    if problem.is_answered_question:
        return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, notices.DID_I_ANSWER()))

    if context.memory.check_awaits_sign_in and context.ticket.identity_confirmed:
        # Unless the check sees the problem before the customer acts, no later pass is proof.
        check = [] if call else checks.take_baseline(context)
        if check and problem.call is not problem.baseline:  # A look-up that it reads comes first.
            return Result(Event.HAS_A_CALL, *check)
        context.memory.check_awaits_sign_in = False
        if check:
            say_next(context, notices.SIGNED_IN())
            return Result(Event.HAS_A_CALL, *check)
    if problem.last_check is None and problem.title:
        say_next(context, notices.BACK_TO(title=Translation.of_text(context.ticket, problem.title)))
    if call:
        return tool_calls.go_back_to(context, call)
    # The problem may have gone while it waited.
    is_worth_a_check = problem.last_check is None and checks.baseline_if(problem, Verdict.FAILED)
    if is_worth_a_check and (check := checks.recheck(context)):
        return Result(Event.HAS_A_CALL, *check)
    if context.walk:
        return Result(Event.NEEDS_A_FIX)
    if problem.is_our_move:
        return Result(Event.NEEDS_THE_MODEL)
    return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, notices.IS_IT_SOLVED()))
