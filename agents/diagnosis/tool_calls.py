"""The effects with which a phase proposes or cancels a tool call."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from django.conf import settings

from agents.diagnosis import notices
from agents.diagnosis.context import TicketContext
from agents.diagnosis.effects import AskApproval, CancelCalls, Effect, Result, Save, Say
from agents.diagnosis.memory import WantedCall
from agents.diagnosis.messages import Kind, hand_off, say
from agents.diagnosis.transitions import Event
from agents.models import CallStatus, Problem, ToolCall
from agents.tools import calls, wording
from policies.expressions.scope import Origin
from policies.gate import Ruling
from support.notices import NoticeKind
from tickets.models import HandoffReason as Reason

MOST_FAILURES = 2
# No other way round these refusals is looked for, since it could only be a guess or an exception to a rule.
HANDS_OFF: dict[str, Reason] = {
    Ruling.UNMET: Reason.REQUIREMENT_UNMET,
    Ruling.MISSING_VALUE: Reason.MISSING_VALUE,
}


def propose(
    context: TicketContext,
    source: ToolCall.Source,
    key: str,
    arguments: Any,
    *,
    justification: str = "",
    origins: Mapping[str, Origin] | None = None,
    labels: dict[str, str] | None = None,
    like: ToolCall | None = None,
) -> tuple[ToolCall, list[Effect]]:
    """Puts a call to the gate, and makes it the problem's open call whatever the gate rules."""
    call = context.problem.call = ToolCall(
        session=context.session,
        diagnosis=context.problem.diagnosis,
        source=source,
        tool_key=key[:100],
        arguments=arguments,
        labels=labels or {},
        justification=justification,
    )
    calls.rule_on_new_call(call, problem=context.problem, ticket=context.ticket, origins=origins, like=like)
    effects: list[Effect] = [Save(call)]
    if call.is_awaiting:
        effects.append(_waiting_notice(context, call, notices.ASKING_CONSENT))
    if call.status == CallStatus.AWAITING_APPROVAL:
        effects.append(AskApproval(call))
    return call, effects


def go_back_to(
    context: TicketContext, call: ToolCall, opening: NoticeKind = notices.STILL_ASKING_CONSENT
) -> Result:
    """Returns to a call that was open before the customer wrote, and reminds them if it still waits."""
    reminder = [_waiting_notice(context, call, opening)] if call.is_awaiting else []
    return Result(Event.HAS_A_CALL, *reminder)


def cancel(problem: Problem, why: str) -> list[Effect]:
    if problem.call is None:
        return []
    if problem.baseline == problem.call:
        problem.baseline = None
    problem.call = problem.held_call = None
    return [CancelCalls(why)]


def wanted_by_the_model(context: TicketContext) -> WantedCall:
    wanted = context.answer.proposal.tool_call
    assert wanted
    arguments = calls.read_arguments(wanted.arguments)
    return WantedCall(key=wanted.tool, arguments=arguments, justification=wanted.reason)


def propose_look_up(context: TicketContext, call: ToolCall) -> Save:
    """Puts a look-up to the gate, and has the next diagnosis wait for it."""
    context.problem.look_up = call
    calls.rule_on_new_call(call, problem=context.problem, ticket=context.ticket)
    if call.is_awaiting:  # An admin has just raised the tool's risk, and nobody is asked about a look-up.
        call.status, call.error = CallStatus.CANCELLED, "The tool was edited."
    return Save(call)


def take_models_call(context: TicketContext, call: ToolCall) -> Result | None:
    """Takes the result of a call that changed nothing. It returns a hand-off if the model must stop."""
    if call.ruling == Ruling.OVER_BUDGET:
        return hand_off(context, Reason.BUDGET_EXHAUSTED, call.error)
    if call.ruling in HANDS_OFF and not call.read_only:
        return hand_off(context, HANDS_OFF[call.ruling], f"{wording.for_staff(call)}: {call.error}")
    failed = context.session.tool_calls.filter(source=ToolCall.Source.MODEL, status=CallStatus.FAILED)
    if failed.count() >= MOST_FAILURES:
        return hand_off(context, Reason.TOOL_FAILED, f"{wording.for_staff(call)}: {call.error}")
    if call.status == CallStatus.SUCCEEDED and call.tool_key == "search_knowledge":
        context.memory.remember_cited([article["key"] for article in (call.result or {})["articles"]])
    return None


def _waiting_notice(context: TicketContext, call: ToolCall, opening: NoticeKind) -> Say:
    """The model wrote none of its text. The arguments go beside it, as plain text."""
    if call.status == CallStatus.AWAITING_APPROVAL:
        return say(context, Kind.NOTICE, wording.quoted(notices.ASKING_STAFF(), call))
    link = (
        context.ticket.portal_url if context.ticket.pk else settings.SITE_URL
    )  # The playground's has no page.
    words = wording.quoted(opening(link=link, refusal=notices.NO_THANKS), call)
    return replace(say(context, Kind.NOTICE, words), verbatim=call.shown_arguments)
