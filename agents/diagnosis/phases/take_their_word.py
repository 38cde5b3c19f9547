"""Acts on a press of "That solved it", which needs no diagnosis."""

from agents.diagnosis import attention, checks, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.transitions import Event, on_their_word


def run(context: TicketContext) -> Result:
    problem, memory = context.problem, context.memory
    problem.await_proof(confirmation=context.session.solved_press)
    context.session.solved_press = None
    memory.advice = memory.wanted_call = problem.last_check = None
    cancelled = tool_calls.cancel(problem, "The customer says that the problem is gone.")
    if checks.check_for(context) or problem.unknown_call_id or not attention.waiting(context.problems):
        return Result(Event.NEEDS_PROOF, *cancelled)
    return Result(on_their_word(problem), *cancelled)
