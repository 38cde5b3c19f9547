"""Goes back to whatever waited for the problem's check. Only a change needs the verdict to be clear."""

from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import checks
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Wait
from agents.diagnosis.messages import hand_off
from agents.diagnosis.transitions import Event
from agents.models import CallStatus, ToolCall
from policies.outcomes import Verdict
from tickets.models import HandoffReason as Reason

MOST_INCONCLUSIVE = 3
TRY_AGAIN_AFTER = timedelta(seconds=10)


def run(context: TicketContext) -> Result:
    problem, check = context.problem, context.problem.last_check
    assert check
    problem.call, problem.held_call = problem.held_call, None
    is_inconclusive = check.verdict == Verdict.INCONCLUSIVE
    # A change with an unknown outcome is about to go to staff anyway, and matters more to them.
    if is_inconclusive and not problem.unknown_call_id and _keeps_erring(check):
        cause = check.error or "Its answer does not decide its pass condition."
        detail = f"The check {check.tool_key} was inconclusive {MOST_INCONCLUSIVE} times in a row. {cause}"
        return hand_off(context, Reason.TOOL_FAILED, detail)
    if problem.awaits_proof:
        return Result(Event.NEEDS_PROOF)

    event = Event.HAS_A_CALL if problem.call else Event.NEEDS_A_FIX
    if is_inconclusive and (problem.call or checks.next_fix_is_a_change(context)):
        return Result(event, Wait(until=timezone.now() + TRY_AGAIN_AFTER))
    return Result(event)


def _keeps_erring(check: ToolCall) -> bool:
    runs = ToolCall.objects.filter(session=check.session_id, source=check.source, tool_key=check.tool_key)
    latest = runs.exclude(status=CallStatus.CANCELLED).order_by("-id").values_list("verdict", flat=True)
    return list(latest[:MOST_INCONCLUSIVE]) == [Verdict.INCONCLUSIVE] * MOST_INCONCLUSIVE
