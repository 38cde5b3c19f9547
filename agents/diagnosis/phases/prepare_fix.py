"""Gets the translations, the check and the look-ups that the next fix needs, and passes on to that fix."""

from agents.diagnosis import checks, prerequisites, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result
from agents.diagnosis.messages import ask_to_sign_in
from agents.diagnosis.transitions import Event
from agents.diagnosis.translations import needs
from agents.models import ToolCall
from policies.gate import waits_for_identity


def run(context: TicketContext) -> Result:
    if needs.missing(context):
        return Result(Event.NEEDS_TRANSLATION)
    confirmed, wanted = context.ticket.identity_confirmed, context.memory.wanted_call
    needs_sign_in = any(
        waits_for_identity(tool, confirmed=confirmed) for tool in context.tools if not tool.is_built_in
    )
    step = context.walk and context.walk.upcoming()
    # A step that has to wait for the sign-in asks for it itself.
    asks_itself = step and (step.kind == "tool" or prerequisites.waits_for_sign_in(context, step))
    effects = ask_to_sign_in(context) if needs_sign_in and not asks_itself else []
    has_a_check = bool(checks.covering(context, context.problem.problem_type))
    context.memory.check_awaits_sign_in = has_a_check and needs_sign_in and not checks.check_for(context)

    is_a_look_up = wanted and any(tool.key == wanted.key and tool.read_only for tool in context.tools)
    first = [] if is_a_look_up else checks.take_baseline(context)
    if not first and checks.next_fix_is_a_change(context):
        first = checks.recheck(context)
    if not first and step:
        first = prerequisites.look_up(context, prerequisites.names_of_step(context, step))
    elif not first and wanted:
        first = prerequisites.look_up(context, prerequisites.names_of_tool(context, wanted.key))
    if first:
        return Result(Event.HAS_A_CALL, *effects, *first)

    if context.walk:
        context.memory.advice = None
        return Result(Event.HAS_RUNBOOK, *effects)
    if wanted is None:
        return Result(Event.HAS_ADVICE, *effects)
    context.memory.wanted_call = None
    _, proposed = tool_calls.propose(
        context, ToolCall.Source.MODEL, wanted.key, wanted.arguments, justification=wanted.justification
    )
    return Result(Event.HAS_A_CALL, *effects, *proposed)
