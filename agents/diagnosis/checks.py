"""When a problem's check is run: before the first fix, just before each change, and after a fix.

Code picks the check. The model has no say in it.
"""

from collections.abc import Iterable
from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import prerequisites, tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Effect, Save
from agents.models import CallStatus, Check, Problem, ToolCall
from policies.gate import waits_for_identity
from policies.models import Tool
from policies.outcomes import Verdict
from runbooks.steps import UseTool

# Any wait clears the last check. This limit is for a worker that stopped just after one.
FRESH_FOR = timedelta(seconds=15)


def covering(context: TicketContext, problem_type: str) -> list[Tool]:
    """The checks of a problem type, whether or not they can run for this customer."""
    return [tool for tool in context.tools if _covers(tool, problem_type)]


def check_for(context: TicketContext) -> Tool | None:
    """The check to run now. A draft resolves nothing, so it runs none."""
    tools = [] if context.is_draft else context.tools
    return runnable(tools, context.problem.problem_type, confirmed=context.ticket.identity_confirmed)


def runnable(tools: Iterable[Tool], problem_type: str, *, confirmed: bool) -> Tool | None:
    """The first check of a problem type that can run. `confirmed` is said of the customer's identity."""
    usable = (tool for tool in tools if not waits_for_identity(tool, confirmed=confirmed))
    return next((tool for tool in usable if _covers(tool, problem_type)), None)


def take_baseline(context: TicketContext) -> list[Effect]:
    """Proposes the check before a fix. There are no effects if none can run yet, or the baseline is valid."""
    tool = None if _baseline_is_valid(context.problem) else check_for(context)
    # A check may read a step's value, such as the line that the customer has yet to pick.
    is_ready = tool and prerequisites.can_be_met(context, tool)
    return propose(context, tool, Check.Phase.BEFORE) if tool and is_ready else []


def recheck(context: TicketContext) -> list[Effect]:
    """Proposes the check unless it has just run, so that the gate rules on a change by a fresh verdict."""
    tool = None if _was_just_checked(context.problem) else check_for(context)
    return propose(context, tool, Check.Phase.RECHECK) if tool else []


def propose(context: TicketContext, tool: Tool, phase: Check.Phase) -> list[Effect]:
    """Proposes the check, or first a look-up that it reads. Once it has failed, it keeps those inputs."""
    problem = context.problem
    failed = baseline_if(problem, Verdict.FAILED)
    like = failed if failed and failed.tool_id == tool.pk else None
    if not like and (look_up := prerequisites.look_up(context, tool.names)):
        return look_up
    call, effects = tool_calls.propose(context, ToolCall.Source.CHECK, tool.key, {}, like=like)
    if phase != Check.Phase.AFTER and not failed:
        problem.baseline = call
    check = Check(call=call, problem_type=problem.problem_type, phase=phase, condition=tool.passes_when)
    return [*effects, Save(check)]


def baseline_if(problem: Problem, verdict: Verdict) -> ToolCall | None:
    """The baseline, if it ran with this verdict and its tool has not been edited since."""
    call = problem.baseline
    has_verdict = call and call.finished_at and call.verdict == verdict
    return call if call and has_verdict and not call.tool_was_edited else None


def shows_it_is_gone(problem: Problem) -> bool:
    """The baseline failed, and the same check has just passed."""
    after = problem.last_check
    if after is None or after.verdict != Verdict.PASSED:
        return False
    before = baseline_if(problem, Verdict.FAILED)
    return before is not None and (before.fingerprint, before.inputs) == (after.fingerprint, after.inputs)


def watch_passed(problem: Problem) -> bool:
    """A watch that sees the check pass leaves its call as the last check, and wakes the session."""
    call = problem.last_check
    return call is not None and call.source == ToolCall.Source.WATCH and shows_it_is_gone(problem)


def next_fix_is_a_change(context: TicketContext) -> bool:
    changes = {tool.key for tool in context.tools if not tool.read_only}
    if changes and context.walk:
        step = context.walk.upcoming()
        return isinstance(step, UseTool) and step.tool in changes
    wanted = context.memory.wanted_call
    return wanted is not None and wanted.key in changes


def _covers(tool: Tool, problem_type: str) -> bool:
    return tool.can_be_a_check and problem_type.casefold() in map(str.casefold, tool.verifies)


def _baseline_is_valid(problem: Problem) -> bool:
    """A baseline that did not fail, if only because of an outage, is taken again before each later fix."""
    baseline = problem.baseline
    if baseline is None or baseline.status == CallStatus.CANCELLED or baseline.tool_was_edited:
        return False
    was_fixed_since = problem.fixed_at and problem.fixed_at > baseline.created_at
    return baseline.verdict == Verdict.FAILED or not was_fixed_since


def _was_just_checked(problem: Problem) -> bool:
    call = problem.last_check
    if call is None or call.finished_at is None or call.verdict == Verdict.INCONCLUSIVE:
        return False
    return timezone.now() - call.finished_at < FRESH_FOR
