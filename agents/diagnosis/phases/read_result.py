"""Decides what follows from the end of the open tool call."""

from agents.diagnosis import checks, tool_calls, tool_steps
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Recover, Result
from agents.diagnosis.messages import hand_off, hand_off_unknown_call
from agents.diagnosis.transitions import Event
from agents.models import CallStatus, ToolCall
from agents.tools import wording
from policies.gate import Ruling
from policies.outcomes import Verdict
from tickets.models import HandoffReason as Reason

Source = ToolCall.Source


def run(context: TicketContext) -> Result:
    problem, call = context.problem, context.problem.call
    assert call
    if call.status == CallStatus.STARTED:  # The worker that sent it has died.
        return Result(Event.STAY, Recover(call))
    if call.status == CallStatus.APPROVED:  # It changes nothing, so the recovery lets it go out again.
        return Result(Event.HAS_A_CALL)
    if call.source == Source.CONTEXT:
        return _after_a_prerequisite(context)

    problem.call = problem.last_check = None
    if call.source == Source.CHECK:
        problem.last_check = call
        return Result(Event.CHECK_ENDED)
    problem.is_our_move = True
    if call.ruling == Ruling.CHECK_PASSES:
        return hand_off(context, Reason.NOTHING_TO_FIX, f"{wording.for_staff(call)} did not run.")
    if call.status == CallStatus.SUCCEEDED and call.tool_key == "escalate":
        return hand_off(context, Reason.MODEL_REQUESTED, (call.result or {}).get("reason", ""))
    if call.status == CallStatus.UNKNOWN or (call.status == CallStatus.SUCCEEDED and not call.read_only):
        return _after_a_change(context, call)
    if call.source == Source.RUNBOOK:
        return tool_steps.read_result(context, call)
    return tool_calls.take_models_call(context, call) or Result(Event.NEEDS_THE_MODEL)


def _after_a_change(context: TicketContext, call: ToolCall) -> Result:
    problem = context.problem
    if call.status == CallStatus.UNKNOWN:
        problem.unknown_call = call
        # Only a check that failed before it can show that it took effect.
        if not checks.baseline_if(problem, Verdict.FAILED):
            return hand_off_unknown_call(context, call)
    problem.record_fix(wording.in_markdown(call))
    context.memory.fetched = []  # Whatever reads the account next must see the change.
    problem.await_proof()
    return Result(Event.NEEDS_PROOF)


def _after_a_prerequisite(context: TicketContext) -> Result:
    """Goes back to whatever reads the look-up. If it failed, that is refused and gives the reason."""
    problem = context.problem
    problem.call, problem.held_call = problem.held_call, None
    if problem.call:
        return Result(Event.HAS_A_CALL)
    if problem.awaits_proof:
        return Result(Event.NEEDS_PROOF)
    return Result(Event.NEEDS_A_FIX if context.has_a_fix_in_hand else Event.ITS_TURN)
