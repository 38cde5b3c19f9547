"""Runs the problem's check where the next fix needs it, and then passes on to that fix."""

from agents.diagnosis import checks, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.messages import ask_to_sign_in
from agents.diagnosis.transitions import Event
from agents.models import ToolCall
from policies.gate import waits_for_identity


def run(context: TicketContext) -> Result:
    confirmed, wanted = context.ticket.identity_confirmed, context.memory.wanted_call
    needs_sign_in = any(
        waits_for_identity(tool, confirmed=confirmed) for tool in context.tools if not tool.is_built_in
    )
    step = context.walk and context.walk.upcoming()
    # A step that has to wait for the sign-in asks for it itself.
    effects = ask_to_sign_in(context) if needs_sign_in and not (step and step.kind == "tool") else []
    has_a_check = bool(checks.covering(context, context.problem.problem_type))
    context.memory.check_awaits_sign_in = has_a_check and needs_sign_in and not checks.check_for(context)

    is_a_look_up = wanted and any(tool.key == wanted.key and tool.read_only for tool in context.tools)
    check = [] if is_a_look_up else checks.take_baseline(context)
    if not check and checks.next_fix_is_a_change(context):
        check = checks.recheck(context)
    if check:
        return Result(Event.HAS_A_CALL, *effects, *check)

    if context.walk:
        context.memory.advice = None
        return Result(Event.HAS_RUNBOOK, *effects)
    if wanted is None:
        return Result(Event.HAS_ADVICE, *effects)
    context.memory.wanted_call = None
    _, proposed = tool_calls.propose(
        context, ToolCall.Source.MODEL, wanted.key, wanted.arguments, wanted.justification
    )
    return Result(Event.HAS_A_CALL, *effects, *proposed)
