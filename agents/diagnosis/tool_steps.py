"""Proposes the call of a runbook's `tool` step, and reads the end of one that changed nothing."""

from datetime import timedelta

from django.utils import timezone

from agents.diagnosis import tool_calls
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import Result, Save, Wait
from agents.diagnosis.messages import hand_off
from agents.diagnosis.transitions import Event
from agents.diagnosis.walks import record_for
from agents.models import CallStatus, StepRecord, ToolCall, Walk
from agents.tools import calls, values, wording
from policies.arguments import with_declared_types
from policies.expressions.errors import Undecided
from policies.expressions.interpreter import whole
from policies.expressions.scope import Origin, Scope, names_in
from policies.expressions.templates import fill_arguments, names_read_by
from runbooks.steps import MOST_ITEMS, UseTool
from tickets.models import HandoffReason as Reason

Outcome = StepRecord.Outcome

MOST_TRIES = 3


def propose(context: TicketContext, step: UseTool) -> Result:
    """Raises Undecided if the step lacks a value. With `each`, the step is taken once for each item."""
    record, scope = record_for(context, step), context.scope_for(step.names)
    tool = context.tools_by_key.get(step.tool)
    if step.each:
        if tool and not tool.read_only:  # It has been edited, perhaps since the last item.
            raise Undecided(f"{step.tool} changes something, so it cannot run for each item of a list.")
        if record.value is None:
            record.value, record.origin = _items(step, scope), scope.origin_of(names_in(step.each))
        if len(record.item_calls) == len(record.value):
            return Result(Event.NEEDS_A_FIX, Save(record.leave(Outcome.DONE)))
        scope = scope.adding("item", record.value[len(record.item_calls)], Origin(record.origin))
    origins = {
        name: scope.origin_of(names_read_by(template, escapes=True))
        for name, template in step.arguments.items()
    }
    arguments = with_declared_types(tool.arguments if tool else {}, fill_arguments(step.arguments, scope))
    labels = _labels(record.walk, step)
    record.call, proposed = tool_calls.propose(
        context, ToolCall.Source.RUNBOOK, step.tool, arguments, origins=origins, labels=labels
    )
    return Result(Event.HAS_A_CALL, *proposed, Save(record))


def read_result(context: TicketContext, call: ToolCall) -> Result:
    record = context.walk and context.walk.position()
    assert record
    tries = context.session.tool_calls.filter(idempotency_key=call.idempotency_key)
    if call.retry_after is not None and tries.count() < MOST_TRIES:
        record.call = context.problem.call = calls.next_try(call)
        wait = Wait(until=timezone.now() + timedelta(seconds=call.retry_after))
        return Result(Event.HAS_A_CALL, Save(record.call), Save(record), wait)
    if call.status == CallStatus.SUCCEEDED and record.value is not None:
        record.item_calls.append(call.pk)
        return Result(Event.NEEDS_A_FIX, Save(record))
    if call.status == CallStatus.SUCCEEDED:
        return Result(Event.NEEDS_A_FIX, Save(record.leave(Outcome.DONE)))
    if call.status == CallStatus.DECLINED:
        return Result(Event.NEEDS_A_FIX, Save(record.leave(Outcome.DECLINED)))
    if call.status == CallStatus.CANCELLED:  # Its step is taken again.
        return Result(Event.NEEDS_A_FIX)
    reason = tool_calls.HANDS_OFF.get(call.ruling, Reason.TOOL_FAILED)
    return hand_off(context, reason, f"{wording.for_staff(call)}: {call.error}")


def _labels(walk: Walk, step: UseTool) -> dict[str, str]:
    """Returns the label that the customer picked, for each argument that reads an option's value."""
    picked = values.picked_labels(walk, step.names)
    labels = {}
    for name, template in step.arguments.items():
        read = names_read_by(template, escapes=True)
        read |= names_in(step.each) if step.each and "item" in read else set()
        if picks := sorted(read & picked.keys()):
            labels[name] = ", ".join(picked[pick] for pick in picks)
    return labels


def _items(step: UseTool, scope: Scope) -> list[object]:
    items = whole(scope.items(step.each))
    if len(items) > MOST_ITEMS:
        raise Undecided(f"{step.each} has {len(items):,} items, and the limit is {MOST_ITEMS}.")
    return items
