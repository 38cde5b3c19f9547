"""Takes the step that the runbook is at, or comes to next. The model has no say in which that is."""

from contextlib import suppress
from typing import assert_never

from django.utils import timezone

from agents.diagnosis import checks, messages, notices, prerequisites, spoken_steps, tool_steps
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import EndWalk, Result, Save
from agents.diagnosis.messages import Kind, hand_off, say
from agents.diagnosis.transitions import Event
from agents.diagnosis.walks import record_for
from agents.models import StepRecord, Walk
from policies.expressions.errors import Undecided
from policies.expressions.templates import fill_words
from policies.outcomes import Verdict
from runbooks.steps import NO, YES, Ask, Call, Collect, HandOff, If, Say, Step, UseTool, Wait
from tickets.models import HandoffReason as Reason

Outcome = StepRecord.Outcome


def run(context: TicketContext) -> Result:
    walk = context.walk
    assert walk
    step = walk.upcoming()
    if step is None:
        reason = messages.exhausted_reason(context, Reason.RUNBOOK_EXHAUSTED)
        return hand_off(context, reason, first=[EndWalk(walk, Walk.Outcome.EXHAUSTED)])
    if prerequisites.waits_for_sign_in(context, step):
        # Any earlier link is repeated, because a customer who reads this as a mail sees nothing above it.
        context.memory.sign_in_link_sent = True
        notice = say(context, Kind.NOTICE, notices.SIGN_IN_FIRST(link=messages.sign_in_link(context)))
        return Result(Event.NEEDS_SIGN_IN, notice)
    try:
        return _take(context, walk, step)
    except Undecided as error:
        reached = Save(record_for(context, step))
        return hand_off(context, Reason.MISSING_VALUE, f"Step “{step.id}”: {error}", first=[reached])


def _take(context: TicketContext, walk: Walk, step: Step) -> Result:
    match step:
        case Ask() | Say() | Collect():
            return spoken_steps.show(context, walk, step)
        case UseTool():
            return tool_steps.propose(context, step)
        case If():
            answer = YES if context.scope_for(step.names).holds(step.condition) else NO
            return Result(Event.NEEDS_A_FIX, Save(record_for(context, step).leave(Outcome.ANSWERED, answer)))
        case Call():
            return _enter(context, walk, step)
        case Wait():
            return _wait(context, step)
        case HandOff():
            return _hand_off(context, walk, step)
        case _:
            assert_never(step)


def _enter(context: TicketContext, walk: Walk, step: Call) -> Result:
    record = record_for(context, step)
    if not walk.flow.has_steps_of(step):
        detail = f"Step “{step.id}” calls the runbook {step.runbook}, which was switched off or deleted."
        return hand_off(context, Reason.RUNBOOK_HAND_OFF, detail, first=[Save(record)])
    record.called_id = walk.called[step.runbook.casefold()]
    return Result(Event.NEEDS_A_FIX, Save(record.leave(Outcome.DONE)))


def _wait(context: TicketContext, step: Wait) -> Result:
    """agents/diagnosis/waits.py wakes the session when the time is up."""
    record, now = record_for(context, step), timezone.now()
    earlier = record.walk.left_at
    if earlier and earlier.step_id == step.id:  # The time went on passing while staff had the ticket.
        record.due_at = earlier.due_at
    record.due_at = record.due_at or now + step.duration
    if record.due_at > now:
        notice = say(
            context, Kind.NOTICE, notices.WAITING(duration=round((record.due_at - now).total_seconds()))
        )
        return Result(Event.REPLIED, Save(record), notice)
    check = checks.recheck(context) if checks.baseline_if(context.problem, Verdict.FAILED) else []
    return Result(Event.HAS_A_CALL if check else Event.NEEDS_A_FIX, Save(record.leave(Outcome.DONE)), *check)


def _hand_off(context: TicketContext, walk: Walk, step: HandOff) -> Result:
    reason = step.reason
    with suppress(Undecided):  # Staff are better served by the braces than by no reason.
        reason = fill_words(step.reason, context.scope_for(step.names))
    ending = (Save(record_for(context, step).leave(Outcome.DONE)), EndWalk(walk, Walk.Outcome.HANDED_OFF))
    return hand_off(context, Reason.RUNBOOK_HAND_OFF, reason, first=ending)
