"""Gathers the stored facts on which the gate rules, and writes its ruling on the call."""

import operator
from collections.abc import Mapping
from typing import Any

from django.db.models import Q, QuerySet

from agents.models import CallStatus, Check, Problem, ToolCall
from agents.tools import limits, relevance, values
from policies import gate
from policies.arguments import argument_error
from policies.assessment import Assessment, assess
from policies.expressions.scope import Origin
from policies.expressions.templates import as_text
from policies.gate import Ruling
from policies.models import Budget, Tool
from policies.outcomes import Verdict
from support.limits import shorten
from support.prepared import prepared
from tickets.models import Ticket

Source = ToolCall.Source

FIRST_STATUS = {
    Ruling.RUN: CallStatus.APPROVED,
    Ruling.NEEDS_CONSENT: CallStatus.AWAITING_CONSENT,
    Ruling.NEEDS_APPROVAL: CallStatus.AWAITING_APPROVAL,
}


def assess_call(
    call: ToolCall,
    problem: Problem,
    ticket: Ticket,
    *,
    origins: Mapping[str, Origin] | None = None,
    inputs: dict[str, Any] | None = None,
) -> Assessment:
    """Applies the tool's own rules to the call's values."""
    tool, arguments = call.tool, call.arguments
    if tool is None:
        return Assessment(risk="")
    error = argument_error(tool.arguments, arguments)
    by_model = call.source == Source.MODEL
    if not error and by_model and not tool.read_only:
        error = limits.collected_limit_error(tool, arguments, product_id=ticket.product_id)
    if error:
        return Assessment(tool.risk, obstacle=Ruling.BAD_ARGUMENTS, error=error)
    scope = values.load(tool.names, problem=problem, ticket=ticket, by_model=by_model)
    scope = scope.without(relevance.unrelated_results(tool, call, problem))
    usage = limits.usage(tool, ticket.requester_id)
    return assess(tool, arguments, scope=scope, origins=origins or {}, usage=usage, inputs=inputs)


def ask_the_gate(call: ToolCall, ticket: Ticket, found: Assessment) -> None:
    tool = call.tool
    same = [
        other
        for other in _started_or_declined(ticket.pk, call.tool_key)
        if other.pk != call.pk and _repeats(tool, call, other)
    ]
    by_model = call.source == Source.MODEL
    is_permitted = bool(tool and _if_permitted(tool.pk, ticket.product_id))
    ruling = gate.rule(
        gate.Facts(
            tool=tool,
            arguments=call.arguments,
            in_product=is_permitted or bool(tool and _if_in_product(tool.pk, ticket.product_id)),
            is_permitted=is_permitted,
            identity_confirmed=ticket.identity_confirmed,
            is_drafting=call.session.drafts_reply,
            over_budget=by_model and _proposed_before(call) >= Budget.current().tool_calls,
            same_was_started=any(other.started_at and not other.may_retry for other in same),
            same_was_declined=by_model and any(other.status == CallStatus.DECLINED for other in same),
            check_passes=not call.read_only and _check_passes(call),
            obstacle=found.obstacle,
            raised_risk=found.risk,
        )
    )
    call.ruling = ruling
    if ruling not in FIRST_STATUS:
        error = found.error if ruling == found.obstacle else ""
        label = "" if ruling == Ruling.MISSING_VALUE else ruling.label  # Its cause says it better.
        call.status, call.error = CallStatus.REFUSED, shorten(f"{label} {error}".strip(), 500)


@prepared
def _started_or_declined(ticket_id: int, tool_key: str) -> QuerySet[ToolCall]:
    """This covers the whole ticket, because a hand-back's new session must not repeat a change."""
    calls = ToolCall.objects.filter(session__ticket=ticket_id, tool_key=tool_key).exclude(source=Source.WATCH)
    ended = calls.filter(Q(started_at__isnull=False) | Q(status=CallStatus.DECLINED))
    return ended.only("arguments", "status", "started_at", "may_retry")


@prepared
def _if_permitted(tool_id: int, product_id: int) -> QuerySet[Tool, int]:
    return Tool.objects.permitted(product_id).filter(pk=tool_id).values_list("id", flat=True)


@prepared
def _if_in_product(tool_id: int, product_id: int) -> QuerySet[Tool, int]:
    return Tool.objects.for_product(product_id).filter(pk=tool_id).values_list("id", flat=True)


def _proposed_before(call: ToolCall) -> int:
    return ToolCall.objects.filter(session=call.session, source=Source.MODEL).exclude(pk=call.pk).count()


def _repeats(tool: Tool | None, call: ToolCall, earlier: ToolCall) -> bool:
    """A chosen item is the same however it is written, and whichever others are named with it.

    A customer who declined a list may still want a part of it.
    """
    new, old = (_sent_arguments(tool, each.arguments) for each in (call, earlier))
    if not (tool and tool.choose_from and isinstance(new, dict) and new.keys() == old.keys()):
        return bool(new == old)
    matches = operator.and_ if earlier.started_at else operator.eq
    return all(
        matches(_items(new[name]), _items(old[name])) if name in tool.choose_from else new[name] == old[name]
        for name in new
    )


def _items(value: Any) -> set[str]:
    return set(map(as_text, value if isinstance(value, list) else [value]))


def _sent_arguments(tool: Tool | None, arguments: Any) -> Any:
    """Returns the arguments that reach the request. Varying any other would send the same change again."""
    if tool is None or tool.is_built_in or not isinstance(arguments, dict):
        return arguments
    return {name: value for name, value in arguments.items() if tool.sends(name)}


def _check_passes(call: ToolCall) -> bool:
    """Goes by the latest conclusive run of the check, so that an error does not wipe out a pass."""
    if call.diagnosis is None:
        return False
    runs = Check.objects.filter(call__session=call.session, problem_type=call.diagnosis.problem_type)
    verdicts = runs.exclude(call__verdict=Verdict.INCONCLUSIVE).values_list("call__verdict", flat=True)
    return verdicts.last() == Verdict.PASSED
