"""Loads the values that a tool's or a step's expressions read. Only those that are named are loaded."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

from django.db.models import Max, Q, QuerySet

from agents.models import CallStatus, Problem, StepRecord, ToolCall, Walk
from policies.expressions import paging
from policies.expressions.errors import Undecided
from policies.expressions.scope import Origin, Scope, members, names_in
from policies.gate import Ruling
from policies.http_tools import Subject
from runbooks.engine import authored_id
from runbooks.steps import YES, Ask, Collect, If, UseTool
from support.prepared import prepared, with_related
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


def load(names: Collection[str], *, problem: Problem, ticket: Ticket, by_model: bool = False) -> Scope:
    # The playground's ticket is not saved, and has no customer.
    reads_the_subject = ticket.pk and (members(names, "customer") or members(names, "ticket"))
    scope = Scope.starting_from(subject_of(ticket).values if reads_the_subject else {})
    calls = latest_calls(problem, members(names, "results"), by_model=by_model)
    outdated = {
        f"results.{key}": f"{key} was edited, or what it read has changed, since it was called."
        for key, call in calls.items()
        if is_outdated(call, problem, by_model=by_model)
    }
    return _adding_all(scope, calls, names, problem).without(outdated)


def latest_calls(problem: Problem, keys: Collection[str], *, by_model: bool = False) -> dict[str, ToolCall]:
    """Returns the call that `results.KEY` stands for, for each key that has one.

    Arguments pick what is fetched. So a runbook reads no call to which the model, or another problem's
    runbook, gave some.
    """
    if not keys:
        return {}
    readable = Q(arguments={})
    if walk := problem.walk:
        steps = StepRecord.objects.filter(walk__session=problem.session, walk__version=walk.version_id)
        readable |= Q(pk__in=steps.values("call"))
    if by_model or not walk:
        readable |= Q(source=ToolCall.Source.MODEL)
    ended = ToolCall.objects.filter(
        _SAYS_HOW_THINGS_STAND, readable, session=problem.session, tool_key__in=keys
    )
    newest = ended.values("tool_key").annotate(newest=Max("pk")).values("newest")
    calls = ToolCall.objects.filter(pk__in=newest).select_related("tool__connection")
    return {call.tool_key: call for call in calls}


def is_outdated(call: ToolCall, problem: Problem, *, by_model: bool = False) -> bool:
    """Whether a look-up's tool was edited, or a result or a step that it read has another value now."""
    if not (call.read_only and call.status == CallStatus.SUCCEEDED):
        return False
    if call.tool_was_edited:  # It may now ask another service, where the same id is another customer's.
        return True
    read = [
        expression
        for expression in call.inputs
        if all(name.startswith(("results.", "steps.")) for name in names_in(expression))
    ]
    names = names_in(*read)
    calls = latest_calls(problem, members(names, "results"), by_model=by_model)
    scope = _adding_all(Scope(), calls, names, problem)
    try:
        return any(scope.value(expression) != call.inputs[expression] for expression in read)
    except Undecided:
        return True


def picked_labels(walk: Walk, names: Collection[str]) -> dict[str, str]:
    """For each of these names that stands for an item that the customer picked, returns its label."""
    step_ids = members(names, "steps")
    return {
        f"steps.{authored_id(record.step_id)}": record.answer
        for record in (_latest_records(walk, step_ids) if step_ids else [])
        if record.hides_its_value
    }


def _adding_all(scope: Scope, calls: dict[str, ToolCall], names: Collection[str], problem: Problem) -> Scope:
    for key, call in calls.items():
        if call.status == CallStatus.SUCCEEDED:
            scope = _adding_results(scope, f"results.{key}", _result(call), [call])
        else:
            scope = scope.without({f"results.{key}": _why_it_has_no_result(call)})
    if (step_ids := members(names, "steps")) and problem.walk:
        for record in _latest_records(problem.walk, step_ids):
            scope = _adding_step(scope, record)
    return scope


def _why_it_has_no_result(call: ToolCall) -> str:
    """A call that lacked a value passes its cause on, so a chain of any length names where it broke."""
    return (
        call.error if call.ruling == Ruling.MISSING_VALUE else f"{call.tool_key} gave no result: {call.error}"
    )


def _latest_records(walk: Walk, step_ids: Collection[str]) -> Iterable[StepRecord]:
    """A runbook that is called twice takes its steps twice. A walk has those of any that it continues."""
    walks = [walk]
    while earlier := walks[0].continues:
        walks.insert(0, earlier)
    saved = [each.pk for each in walks if each.pk]
    found = [record for pk in saved for step_id in step_ids for record in _records_ending(pk, step_id)]
    stored = sorted(found, key=lambda record: record.pk)
    records = {}
    for record in [*stored, *walk.unsaved_records, *filter(None, [walk.latest_record])]:
        record.walk = walk  # They all have the same flow, so it is read only once.
        if authored_id(record.step_id) in step_ids:
            records[authored_id(record.step_id)] = record
    return records.values()


@prepared
def _records_ending(walk_id: int, step_id: str) -> QuerySet[StepRecord]:
    return with_related(StepRecord.objects.filter(walk=walk_id, step_id__endswith=step_id), "call")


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
