"""Goes back to whatever waited for the problem's check. Only a change needs the verdict to be clear."""

from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import checks, notices, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Wait
from agents.diagnosis.messages import Kind, hand_off, say, say_next
from agents.diagnosis.transitions import Event
from agents.models import CallStatus, ProblemKind, ToolCall
from agents.tools import wording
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
        detail = f"{cause} The check {check.tool_key} was inconclusive {MOST_INCONCLUSIVE} times in a row."
        return hand_off(context, tool_calls.HANDS_OFF.get(check.ruling, Reason.TOOL_FAILED), detail)
    if problem.awaits_proof:
        return Result(Event.NEEDS_PROOF)
    if check.verdict == Verdict.PASSED and (result := _after_a_pass(context, check)):
        return result
    if not (problem.call or context.has_a_fix_in_hand):
        return Result(Event.ITS_TURN)

    event = Event.HAS_A_CALL if problem.call else Event.NEEDS_A_FIX
    if is_inconclusive and (problem.call or checks.next_fix_is_a_change(context)):
        return Result(event, Wait(until=timezone.now() + TRY_AGAIN_AFTER))
    return Result(event)


def _after_a_pass(context: TicketContext, check: ToolCall) -> Result | None:
    problem, memory = context.problem, context.memory
    assert problem.diagnosis
    # A pass does not end a problem that the customer has just said is still there.
    is_disputed = problem.diagnosis.reading == "not_helped" and problem.call is None
    if checks.shows_it_is_gone(problem) and not is_disputed:
        problem.await_proof()
        return Result(Event.NEEDS_PROOF)
    if problem.was_told_check_passes:
        return None

    problem.was_told_check_passes = True
    say_next(context, wording.quoted(notices.NOTHING_SEEN(), check))
    if is_disputed:
        return None
    if memory.advice and memory.advice.text and problem.diagnosis.kind == ProblemKind.QUESTION:
        return Result(Event.HAS_ADVICE)
    memory.advice = memory.wanted_call = None
    cancelled = tool_calls.cancel(problem, "The problem's check passes.")
    return Result(Event.REPLIED, *cancelled, say(context, Kind.FOLLOW_UP, notices.STILL_HAPPENING()))


def _keeps_erring(check: ToolCall) -> bool:
    runs = ToolCall.objects.filter(session=check.session_id, source=check.source, tool_key=check.tool_key)
    latest = runs.exclude(status=CallStatus.CANCELLED).order_by("-id").values_list("verdict", flat=True)
    return list(latest[:MOST_INCONCLUSIVE]) == [Verdict.INCONCLUSIVE] * MOST_INCONCLUSIVE
