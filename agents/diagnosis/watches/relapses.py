"""Reads the runs of a check after proof, and gives staff the ticket if the problem has come back."""

from datetime import datetime

from django.utils import timezone

from agents.diagnosis import notices
from agents.diagnosis.watches import schedule
from agents.models import Problem, ToolCall, Watch
from agents.tools import wording
from policies.outcomes import Verdict
from tickets.actions.automatic import reopen_for_relapse
from tickets.models import Handler, Party, Status, Ticket


def passed_check(problem: Problem, ticket: Ticket) -> ToolCall | None:
    """The run that proved the fix, or None if a failure could no longer be compared with it."""
    assert problem.evidence
    call = problem.evidence.after.call
    return None if ticket.status == Status.CLOSED or call.tool_was_edited else call


def may_reopen(ticket: Ticket) -> bool:
    """A ticket that is open again, or that staff have ended, is not the AI's to touch."""
    is_the_ais = ticket.resolved_by == Party.AI or ticket.handler == Handler.AI
    return ticket.status == Status.RESOLVED and ticket.resolved_by != Party.STAFF and is_the_ais


def read_check(watch: Watch, ticket: Ticket, *, may_reopen: bool) -> datetime | None:
    """Takes a run that passed or failed, and returns the time of the next. The caller saves the watch."""
    call, now = watch.call, timezone.now()
    assert call
    if call.verdict == Verdict.PASSED:
        watch.is_failing = False
        # A pass on a signal, moments after the proof, does not show that the fix lasts.
        if now >= watch.started_at + schedule.FIRST_LOOK_AFTER_PROOF:
            watch.result = Watch.Result.HELD
        return schedule.next_look_after_proof(watch, now)
    if not watch.is_failing:
        watch.is_failing, watch.result = True, Watch.Result.NOT_CHECKED
        watch.hurry()
        return now + schedule.CONFIRM_FAILURE_AFTER

    watch.is_failing, watch.result = False, Watch.Result.RELAPSED
    if may_reopen:
        reopen_for_relapse(
            ticket=ticket,
            notice=wording.quoted(notices.RELAPSED(), call),
            note=_note(watch),
        )
    return None


def _note(watch: Watch) -> str:
    problem, call = watch.problem, watch.call
    assert call and problem.evidence
    how = "after the AI's fix" if problem.evidence.fixed_at else "with no fix of ours"
    return (
        f"The problem `{problem.problem_type}` has come back. Its check `{call.tool_key}` passed {how}, "
        "and has now failed twice. The AI has tried nothing new, and has told the customer that a person "
        "will reply. Find out what undoes the fix."
    )
