"""Runs a problem type's check: before the first fix, and just before each change. Code picks the check."""

from datetime import datetime, timedelta

from django.utils import timezone

from agents.diagnosis.work import Work
from agents.models import CallStatus, Check, Status, ToolCall
from policies.gate import waits_for_identity
from policies.models import Tool
from policies.outcomes import Verdict
from tickets.models import HandoffReason as Reason

MOST_INCONCLUSIVE = 3
# Any wait or other call makes a verdict stale. The time limit is for a worker that stopped after the check.
FRESH_FOR = timedelta(seconds=15)
TRY_AGAIN_AFTER = timedelta(seconds=10)


def take_baseline(work: Work) -> bool:
    """Whether the check had to be started, in which case the fix waits for it."""
    problem = work.memory.problem
    taken = ToolCall.objects.get(as_check=problem.baseline_id) if problem.baseline_id else None
    tool = None if taken and _baseline_is_valid(taken, problem.fixed_at) else _check_for(work)
    if tool:
        problem.baseline_id = run(work, tool, Check.Phase.BEFORE).pk
    return bool(tool)


def recheck(work: Work) -> ToolCall | None:
    """Starts the check unless it has just run, so that the gate rules on a change by a fresh verdict."""
    checked_at = work.memory.checked_at
    tool = None if checked_at and timezone.now() - checked_at < FRESH_FOR else _check_for(work)
    if tool is None:
        return None
    check = run(work, tool, Check.Phase.RECHECK)
    if not failed_baseline(work):
        work.memory.problem.baseline_id = check.pk
    return check.call


def run(work: Work, tool: Tool, phase: Check.Phase) -> Check:
    call = work.propose(ToolCall.Source.CHECK, tool.key, {})
    return Check.objects.create(
        call=call, problem_type=work.memory.problem.type, phase=phase, condition=tool.passes_when
    )


def take_result(work: Work, call: ToolCall, *, change_is_next: bool) -> None:
    """Whatever waited for the check goes on and reads its verdict. Only a change waits for a clear one."""
    memory = work.memory
    memory.call_id, memory.held_call_id = memory.held_call_id, None
    if call.verdict != Verdict.INCONCLUSIVE:
        memory.checked_at = call.finished_at or timezone.now()
    # A change with an unknown outcome is about to go to staff anyway, and is the graver news.
    elif not memory.unknown_call_id and _keeps_erring(call):
        cause = call.error or "Its answer does not decide its pass condition."
        detail = f"The check {call.tool_key} was inconclusive {MOST_INCONCLUSIVE} times in a row. {cause}"
        work.hand_off(Reason.TOOL_FAILED, detail)
    elif change_is_next:
        work.rest(Status.ANALYZING, until=timezone.now() + TRY_AGAIN_AFTER)


def failed_baseline(work: Work) -> Check | None:
    return _baseline(work, Verdict.FAILED)


def inconclusive_baseline(work: Work) -> Check | None:
    return _baseline(work, Verdict.INCONCLUSIVE)


def _baseline(work: Work, verdict: Verdict) -> Check | None:
    ran = Check.objects.filter(call__verdict=verdict, call__finished_at__isnull=False)
    check = ran.select_related("call__tool").filter(pk=work.memory.problem.baseline_id or 0).first()
    return check if check and not check.call.tool_was_edited else None


def _baseline_is_valid(baseline: ToolCall, fixed_at: datetime | None) -> bool:
    """One that did not fail, if only for a passing 503, gets another chance before each later fix."""
    if baseline.status == CallStatus.CANCELLED or baseline.tool_was_edited:
        return False
    return baseline.verdict == Verdict.FAILED or fixed_at is None or fixed_at <= baseline.created_at


def _check_for(work: Work) -> Tool | None:
    problem_type = work.memory.problem.type.casefold()
    for tool in work.tools:
        is_the_check = tool.can_be_a_check and problem_type in map(str.casefold, tool.verifies)
        if is_the_check and not waits_for_identity(tool, confirmed=work.ticket.identity_confirmed):
            return tool
    return None


def _keeps_erring(call: ToolCall) -> bool:
    runs = ToolCall.objects.filter(session=call.session_id, source=call.source, tool_key=call.tool_key)
    latest = runs.exclude(status=CallStatus.CANCELLED).order_by("-id").values_list("verdict", flat=True)
    return list(latest[:MOST_INCONCLUSIVE]) == [Verdict.INCONCLUSIVE] * MOST_INCONCLUSIVE
