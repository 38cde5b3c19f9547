"""A tool call's life: proposed, ruled on, started once, finished. The caller holds the session's lock."""

import json
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from agents.models import CallStatus, Check, Session, ToolCall
from agents.models.calls import UNSENT
from policies import gate
from policies.arguments import argument_error
from policies.gate import Ruling
from policies.models import Budget, Tool
from policies.outcomes import Outcome, Verdict
from support import limits
from support.prepared import prepared
from tickets import actions as desk
from tickets.models import Event, Party, Ticket

Source = ToolCall.Source

LONGEST_ARGUMENTS = 10_000
_FIRST_STATUS = {
    Ruling.RUN: CallStatus.APPROVED,
    Ruling.NEEDS_CONSENT: CallStatus.AWAITING_CONSENT,
    Ruling.NEEDS_APPROVAL: CallStatus.AWAITING_APPROVAL,
}
_SAME_IN_EACH_TRY = (
    *("session", "diagnosis", "source", "tool_key", "arguments", "idempotency_key"),
    *("tool", "fingerprint", "description", "risk", "read_only"),
    *("ruling", "decided_by", "decider_could_approve", "decided_at", "is_report_owed"),
)


@prepared
def usable_tools(product_id: int) -> QuerySet[Tool]:
    """Returns the product's tools that are on and permitted. The gate still rules on each call."""
    return Tool.objects.permitted(product_id).filter(enabled=True)


def read_arguments(text: str) -> Any:
    """Parses the model's JSON. What cannot be read or stored stays text, which the gate refuses."""
    try:
        arguments = json.loads(text or "{}")
        written = json.dumps(arguments, allow_nan=False, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text[:LONGEST_ARGUMENTS]
    is_storable = "\\u0000" not in written and not limits.UNSTORABLE.search(written)
    fits = len(written) <= LONGEST_ARGUMENTS and not limits.nested_too_deeply(arguments)
    return arguments if isinstance(arguments, dict) and is_storable and fits else text[:LONGEST_ARGUMENTS]


def rule_on_new_call(call: ToolCall, ticket: Ticket) -> None:
    """Copies the tool's definition onto the call, and sets its first status by the gate. The caller saves."""
    named = Tool.objects.filter(key=call.tool_key)
    if tool := named.for_product(ticket.product_id).first() or named.first():
        call.tool, call.fingerprint, call.description = tool, tool.fingerprint, tool.description
        call.risk, call.read_only = tool.risk, tool.read_only
    _ask_the_gate(call, ticket)
    if call.status != CallStatus.REFUSED:
        call.status = _FIRST_STATUS[Ruling(call.ruling)]


def start(call: ToolCall) -> bool:
    """Returns whether the call may be sent. Much can change while it waits, so the gate rules again."""
    if call.tool_was_edited:
        cancel(call, "The tool was edited.")
        return False
    ticket = call.session.its_ticket
    _ask_the_gate(call, ticket)
    if call.status == CallStatus.REFUSED:
        call.save()
        return False
    # This commits before the request goes out, so a worker that finds the call started does not send it.
    approved = ToolCall.objects.filter(pk=call.pk, status=CallStatus.APPROVED)
    call.is_report_owed = call.is_report_owed or not call.read_only
    return bool(
        approved.update(
            status=CallStatus.STARTED,
            started_at=timezone.now(),
            identity_confirmed=ticket.identity_confirmed,
            is_report_owed=call.is_report_owed,
        )
    )


def start_unattended(call: ToolCall, *, fingerprint: str) -> bool:
    """Saves a new call as started, and returns True, if it needs nobody's decision and changes nothing."""
    ticket = call.session.its_ticket
    rule_on_new_call(call, ticket)
    if call.status == CallStatus.APPROVED and call.read_only and call.fingerprint == fingerprint:
        call.status, call.started_at = CallStatus.STARTED, timezone.now()
        call.identity_confirmed = ticket.identity_confirmed
    elif call.status != CallStatus.REFUSED:
        call.status, call.error = CallStatus.CANCELLED, "The tool was edited."
    call.save()
    return call.status == CallStatus.STARTED


def finish(call: ToolCall, outcome: Outcome) -> None:
    """This needs no lock: the result is recorded whatever has become of the session."""
    unsettled = ToolCall.objects.filter(pk=call.pk, status__in=[CallStatus.STARTED, CallStatus.UNKNOWN])
    unsettled.update(
        status=outcome.status,
        result=outcome.result,
        verdict=outcome.verdict,
        error=outcome.error[:500],
        may_retry=outcome.may_retry,
        retry_after=outcome.retry_after,
        finished_at=timezone.now(),
    )


def next_try(call: ToolCall) -> ToolCall:
    """Copies a call that did nothing, with its decision. The caller saves, and the gate rules again."""
    return ToolCall(status=CallStatus.APPROVED, **{name: getattr(call, name) for name in _SAME_IN_EACH_TRY})


def recover(call: ToolCall) -> None:
    """Handles a call whose worker died, before or after sending it. Only a look-up is sent again."""
    started = ToolCall.objects.filter(pk=call.pk, status=CallStatus.STARTED)
    if call.read_only:
        started.update(status=CallStatus.APPROVED, started_at=None)  # The gate may yet refuse it.
    else:
        started.update(status=CallStatus.UNKNOWN, error="The worker stopped during the call.")
    call.refresh_from_db()


def cancel(call: ToolCall, why: str, *, status: CallStatus = CallStatus.CANCELLED) -> None:
    if call.is_awaiting:
        ticket = call.session.its_ticket
        desk.record_decision(
            ticket=ticket, kind=Event.Kind.WITHDRAWN, action=call.tool_key, actor=None, role=Party.AI
        )
    call.status, call.error = status, why
    call.save(update_fields=["status", "error"])


def cancel_unsent(session: Session, why: str) -> None:
    for call in session.tool_calls.filter(status__in=UNSENT):
        cancel(call, why)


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


def _ask_the_gate(call: ToolCall, ticket: Ticket) -> None:
    tool = call.tool
    others = ToolCall.objects.exclude(pk=call.pk).exclude(source=Source.WATCH)
    proposed = others.filter(session=call.session, source=Source.MODEL)
    # This covers the whole ticket, because a hand-back starts a new session, which must not repeat a change.
    ended = others.filter(
        Q(started_at__isnull=False) | Q(status=CallStatus.DECLINED), session__ticket=ticket.pk
    )
    same = [
        other
        for other in ended.filter(tool_key=call.tool_key)
        if _sent_arguments(tool, other.arguments) == _sent_arguments(tool, call.arguments)
    ]
    by_model = call.source == Source.MODEL
    this_tool = Tool.objects.filter(pk=tool.pk) if tool else Tool.objects.none()
    is_permitted = this_tool.permitted(ticket.product_id).exists()
    ruling = gate.rule(
        gate.Facts(
            tool=tool,
            arguments=call.arguments,
            in_product=is_permitted or this_tool.for_product(ticket.product_id).exists(),
            is_permitted=is_permitted,
            identity_confirmed=ticket.identity_confirmed,
            is_drafting=call.session.drafts_reply,
            over_budget=by_model and proposed.count() >= Budget.current().tool_calls,
            same_was_started=any(other.started_at and not other.may_retry for other in same),
            same_was_declined=by_model and any(other.status == CallStatus.DECLINED for other in same),
            check_passes=not call.read_only and _check_passes(call),
        )
    )
    call.ruling = ruling
    if ruling not in _FIRST_STATUS:
        error = tool and ruling == Ruling.BAD_ARGUMENTS and argument_error(tool.arguments, call.arguments)
        call.status, call.error = CallStatus.REFUSED, f"{ruling.label} {error}" if error else ruling.label
