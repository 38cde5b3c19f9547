"""Loads the values that a tool's or a step's expressions read. Only those that are named are loaded."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from django.db.models import Max, Q

from agents.models import CallStatus, Problem, Session, StepRecord, ToolCall, Walk
from policies.expressions import paging
from policies.expressions.scope import Origin, Scope, members
from policies.gate import Ruling
from policies.http_tools import Subject
from runbooks.engine import authored_id
from runbooks.steps import YES, Ask, Collect, If, UseTool
from tickets.models import Ticket

# A call that failed counts as the latest too, so that nothing is decided on the result before it.
_SAYS_HOW_THINGS_STAND = Q(status__in=[CallStatus.SUCCEEDED, CallStatus.FAILED, CallStatus.UNKNOWN]) | Q(
    ruling__in=[Ruling.MISSING_VALUE, Ruling.UNMET]
)


def subject_of(ticket: Ticket) -> Subject:
    """Who the customer is comes from the ticket, never from a call's arguments."""
    customer = ticket.requester
    return Subject(
        email=customer.email, name=customer.trusted_name, customer_id=customer.pk, ticket_id=ticket.pk
    )


def load(names: Collection[str], *, problem: Problem, ticket: Ticket) -> Scope:
    # The playground's ticket is not saved, and has no customer.
    reads_the_subject = ticket.pk and (members(names, "customer") or members(names, "ticket"))
    scope = Scope.starting_from(subject_of(ticket).values if reads_the_subject else {})
    for key, call in latest_calls(problem.session, members(names, "results")).items():
        if call.status == CallStatus.SUCCEEDED:
            scope = _adding_results(scope, f"results.{key}", _result(call), [call])
        else:
            scope = replace(scope, errors=scope.errors | {f"results.{key}": f"{key}: {call.error}"})
    if (step_ids := members(names, "steps")) and problem.walk:
        for record in _latest_records(problem.walk, step_ids):
            scope = _adding_step(scope, record)
    return scope


def latest_calls(session: Session, keys: Collection[str]) -> dict[str, ToolCall]:
    """Returns the call that `results.KEY` stands for, for each key that has one."""
    if not keys:
        return {}
    ended = ToolCall.objects.filter(_SAYS_HOW_THINGS_STAND, session=session, tool_key__in=keys)
    newest = ended.values("tool_key").annotate(newest=Max("pk")).values("newest")
    return {call.tool_key: call for call in ToolCall.objects.filter(pk__in=newest)}


def picked_labels(walk: Walk, names: Collection[str]) -> dict[str, str]:
    """For each of these names that stands for an item that the customer picked, returns its label."""
    step_ids = members(names, "steps")
    return {
        f"steps.{authored_id(record.step_id)}": record.answer
        for record in (_latest_records(walk, step_ids) if step_ids else [])
        if record.hides_its_value
    }


def _latest_records(walk: Walk, step_ids: Collection[str]) -> Iterable[StepRecord]:
    """A runbook that is called twice takes its steps twice. A walk has those of any that it continues."""
    walks = [walk]
    while earlier := walks[0].continues:
        walks.insert(0, earlier)
    stored = StepRecord.objects.filter(walk__in=[each.pk for each in walks if each.pk]).select_related("call")
    records = {}
    for record in [*stored, *walk.unsaved_records, *filter(None, [walk.latest_record])]:
        record.walk = walk  # They all have the same flow, so it is read only once.
        if authored_id(record.step_id) in step_ids:
            records[authored_id(record.step_id)] = record
    return records.values()


def _adding_step(scope: Scope, record: StepRecord) -> Scope:
    name, call = f"steps.{authored_id(record.step_id)}", record.call
    is_answered = record.outcome == StepRecord.Outcome.ANSWERED
    match record.walk.flow[record.step_id]:
        case Ask() if is_answered and record.answer:
            return scope.adding(name, record.answer, Origin.FIXED)
        case If() if is_answered:
            return scope.adding(name, record.answer == YES, Origin.FIXED)
        case Collect() if is_answered:
            return scope.adding(name, record.collected, Origin(record.origin))
        case UseTool() if call and call.status in (CallStatus.DECLINED, CallStatus.REJECTED):
            return scope.adding(name, False, Origin.FIXED)
        case UseTool(each="") if call and call.status == CallStatus.SUCCEEDED:
            return _adding_results(scope, name, _result(call), [call])
        case UseTool(each=each) if each and record.outcome == StepRecord.Outcome.DONE:
            calls = list(ToolCall.objects.filter(pk__in=record.item_calls))
            return _adding_results(scope, name, [_result(each) for each in calls], calls)
    return scope


def _adding_results(scope: Scope, name: str, value: Any, calls: list[ToolCall]) -> Scope:
    scope = replace(scope, links=scope.links.union(*(call.links for call in calls)))
    return scope.adding(name, value, Origin.of_all(call.origin for call in calls))


def _result(call: ToolCall) -> Any:
    return paging.restore(call.result, call.pages)
