"""Takes up a problem that has waited for its turn or for a sign-in, from where it stood."""

from agents.diagnosis import checks, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.memory import Reply
from agents.diagnosis.messages import Kind, say
from agents.diagnosis.transitions import Event
from policies.outcomes import Verdict

DID_I_ANSWER = "Did I also answer your question? If anything is missing, just ask."
IS_IT_SOLVED = "Is that solved now? If you have yet to try it, there is no rush."
SIGNED_IN = "Thank you for signing in. I can now check your account."


def run(context: TicketContext) -> Result:
    problem, call = context.problem, context.problem.call
    if problem.diagnosis is None and not problem.is_answered_question:
        return Result(Event.NEEDS_THE_MODEL)
    if checks.watch_passed(problem) or (problem.awaits_proof and not call):
        return Result(Event.NEEDS_PROOF)
    if problem.is_answered_question:
        return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, DID_I_ANSWER))

    if context.memory.check_awaits_sign_in and context.ticket.identity_confirmed:
        # Unless the check sees the problem before the customer acts, no later pass is proof.
        check = [] if call else checks.take_baseline(context)
        if check and problem.call is not problem.baseline:  # A look-up that it reads comes first.
            return Result(Event.HAS_A_CALL, *check)
        context.memory.check_awaits_sign_in = False
        if check:
            context.memory.preface.append(Reply(text=SIGNED_IN))
            return Result(Event.HAS_A_CALL, *check)
    if problem.last_check is None and problem.title:
        context.memory.preface.append(Reply(text=f"Back to “{problem.title}”."))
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
    return Result(Event.REPLIED, say(context, Kind.FOLLOW_UP, IS_IT_SOLVED))
