"""A tool call's life: proposed, ruled on, started once, finished. The caller holds the session's lock."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from agents.models import CallStatus, Problem, Session, ToolCall, Translation
from agents.models.calls import UNSENT
from agents.tools import rulings, wording
from policies.assessment import Assessment, is_higher
from policies.expressions.scope import Origin
from policies.expressions.templates import fill_words
from policies.gate import Ruling
from policies.models import Tool
from policies.outcomes import Outcome
from support import limits
from support.prepared import prepared, with_related
from tickets import actions as desk
from tickets.models import Event, Party, Ticket

LONGEST_ARGUMENTS = 10_000
_AUDITED = ("risk", "choose_from", "raise_risk", "limit")
_SAME_IN_EACH_TRY = (
    *("session", "diagnosis", "source", "tool_key", "arguments", "idempotency_key"),
    *("labels", "inputs", "origin", "summary", "translation", "raised_because"),
    *("tool", "fingerprint", "description", "risk", "rules", "read_only"),
    *("ruling", "decided_by", "decider_could_approve", "decided_at", "is_report_owed"),
)


@prepared
def usable_tools(product_id: int) -> QuerySet[Tool]:
    """Returns the product's tools that are on and permitted. The gate still rules on each call."""
    return Tool.objects.permitted(product_id).filter(enabled=True)


@prepared
def _products_tool(product_id: int, key: str) -> QuerySet[Tool]:
    return with_related(Tool.objects.for_product(product_id).filter(key=key), "connection")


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


def rule_on_new_call(
    call: ToolCall,
    *,
    problem: Problem,
    ticket: Ticket,
    origins: Mapping[str, Origin] | None = None,
    like: ToolCall | None = None,
) -> None:
    """Copies the tool's definition onto the call, and sets its first status by the gate. The caller saves.

    `origins` says where a runbook's arguments came from. `like` is a check's run that the call repeats.
    """
    tool = _products_tool.first(ticket.product_id, call.tool_key)
    if tool := tool or Tool.objects.filter(key=call.tool_key).first():
        call.tool, call.fingerprint, call.description = tool, tool.fingerprint, tool.description
        call.read_only = tool.read_only
        call.rules = {name: value for name in _AUDITED if (value := getattr(tool, name))}
    found = rulings.assess_call(call, problem, ticket, origins=origins, inputs=like.inputs if like else None)
    call.risk, call.raised_because, call.summary = found.risk, found.raised_because, found.summary
    call.inputs, call.origin = found.inputs, like.origin if like else found.origin
    rulings.ask_the_gate(call, ticket, found)
    if call.status != CallStatus.REFUSED:
        call.status = rulings.FIRST_STATUS[Ruling(call.ruling)]
        call.translation = _translated(call, ticket, found)


def start(call: ToolCall, *, problem: Problem) -> bool:
    """Returns whether the call may be sent. Much can change while it waits, so the gate rules again."""
    if call.tool_was_edited:
        cancel(call, "The tool was edited.")
        return False
    assert call.tool
    if call.tool.limit:  # Without this lock, two tickets could each take the last call of the day.
        Tool.objects.select_for_update(no_key=True).filter(pk=call.tool.pk).values_list("pk").first()
    ticket = call.session.its_ticket
    found = rulings.assess_call(call, problem, ticket, inputs=call.inputs if call.read_only else None)
    if not found.obstacle and (why := _what_changed(call, found)):
        cancel(call, why)
        return False
    # A risk that has fallen since leaves the ruling as it was decided on.
    rulings.ask_the_gate(call, ticket, replace(found, risk=call.risk))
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


def start_unattended(call: ToolCall, *, problem: Problem, like: ToolCall) -> bool:
    """Saves a new run of a check as started, and returns True, if its tool is as it was."""
    ticket = call.session.its_ticket
    rule_on_new_call(call, problem=problem, ticket=ticket, like=like)
    if call.status == CallStatus.APPROVED and call.read_only and call.fingerprint == like.fingerprint:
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
        pages=outcome.pages,
        links=outcome.links,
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
            ticket=ticket,
            kind=Event.Kind.WITHDRAWN,
            action=wording.for_staff(call),
            actor=None,
            role=Party.AI,
        )
    call.status, call.error = status, why
    call.save(update_fields=["status", "error"])


def cancel_unsent(session: Session, why: str) -> None:
    for call in session.tool_calls.filter(status__in=UNSENT):
        cancel(call, why)


def _what_changed(call: ToolCall, found: Assessment) -> str:
    """A decision covers only the call that was shown."""
    if is_higher(found.risk, call.risk):
        return f"It has to be proposed again, at a higher risk. {found.raised_because}"[:500]
    if not call.read_only and (found.inputs, found.summary) != (call.inputs, call.summary):
        return "It has to be proposed again, because the account has changed since."
    return ""


def _translated(call: ToolCall, ticket: Ticket, found: Assessment) -> str:
    """Only the admin's template is translated. It then gets the very values that the summary got."""
    assert call.tool
    original = call.tool.summary if call.summary else call.description
    translated = Translation.of_text(ticket, original)
    if translated == original:
        return ""
    return fill_words(translated, found.scope) if call.summary else translated
