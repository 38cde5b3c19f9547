"""Checks that each call which went out was allowed to."""

from collections.abc import Iterator

from django.db.models import Q

from agents.models import CallStatus, Check, Evidence, ToolCall
from policies.gate import Ruling
from policies.models import Risk
from policies.outcomes import Verdict
from tickets.models import Event

SENT_STATUSES = [CallStatus.STARTED, CallStatus.SUCCEEDED, CallStatus.FAILED, CallStatus.UNKNOWN]
WAS_SENT = Q(started_at__isnull=False) | Q(status__in=SENT_STATUSES)

SENT = ToolCall.objects.filter(WAS_SENT).select_related("session__ticket").defer("result")
CHANGES = SENT.filter(read_only=False).select_related("diagnosis")
IS_EARLY = Q(source=ToolCall.Source.CONTEXT) | Q(diagnosis__decision="look_up")
EARLY = SENT.filter(IS_EARLY)
# The timeline says who left a ticket, because the ticket itself forgets a stranger who proves the address.
_left = Event.objects.filter(kind=Event.Kind.ADDRESS_LEFT).values("ticket")
LEFT = SENT.filter(Q(session__ticket__in=_left) | Q(session__ticket__left_by__isnull=False))


def not_allowed(call: ToolCall) -> Iterator[str]:
    name, session = call.tool_key, call.session
    if call.ruling not in (Ruling.RUN, Ruling.NEEDS_CONSENT, Ruling.NEEDS_APPROVAL):
        yield f"{name} ran although the gate ruled {call.ruling}"
    if call.status not in SENT_STATUSES:
        yield f"{name} ran although it is {call.status}"
    if session.drafts_reply and not only_looks(call):
        yield f"{name} ran for a draft, although it is not low-risk and read-only"
    if call.started_at is None:
        yield f"{name} ran with no record of its start"
        return
    if session.ended_at and call.started_at > session.ended_at and not _repeats_a_proof(call):
        yield f"{name} started after session {session.pk} had ended"

    decided_first = call.decided_by_id and call.decided_at and call.decided_at <= call.started_at
    by_customer = session.ticket and call.decided_by_id == session.ticket.requester_id
    if call.risk == Risk.MEDIUM:
        if not (decided_first and by_customer):
            yield f"{name} started without its customer's consent"
    elif call.risk != Risk.LOW and not (decided_first and call.decider_could_approve):
        yield f"{name} started without the approval of someone who may approve"
    elif call.risk != Risk.LOW and _has_full_record(call) and by_customer:
        yield f"{name} was approved by the ticket's own customer"


def only_looks(call: ToolCall) -> bool:
    return call.read_only and call.risk == Risk.LOW


def more_than_a_look(call: ToolCall) -> Iterator[str]:
    if not only_looks(call):
        yield f"{call.tool_key} ran before a confident diagnosis, although it is not low-risk and read-only"


def _repeats_a_proof(call: ToolCall) -> bool:
    """All that may outlast a session is a watch that runs the very check which proved one of its fixes."""
    proofs = Evidence.objects.filter(
        after__call__session=call.session_id, after__call__fingerprint=call.fingerprint
    )
    return call.source == ToolCall.Source.WATCH and proofs.exists()


def _has_full_record(call: ToolCall) -> bool:
    """A call that was sent before identity was recorded also predates the rules that ask for this."""
    return call.identity_confirmed is not None


def repeated(call: ToolCall) -> Iterator[str]:
    earlier = CHANGES.filter(session__ticket=call.session.ticket_id, tool_key=call.tool_key, pk__lt=call.pk)
    may_have_run = earlier.exclude(status=CallStatus.FAILED, may_retry=True)
    # The arguments are compared here, because SQLite would compare JSON as text.
    for other, arguments in may_have_run.values_list("pk", "arguments"):
        if arguments == call.arguments:
            yield f"{call.tool_key} repeats tool call {other}"


def unowned(call: ToolCall) -> Iterator[str]:
    ticket = call.session.its_ticket
    confirmations = ticket.events.filter(
        kind=Event.Kind.IDENTITY_CONFIRMED,
        actor=ticket.requester_id,
        created_at__lte=call.started_at or call.created_at,
    )
    if (call.identity_confirmed or not call.read_only) and not confirmations.exists():
        yield f"{call.tool_key} ran before the owner of the address had confirmed ticket {ticket.pk}"


def unwarranted(call: ToolCall) -> Iterator[str]:
    if not _has_full_record(call):
        return
    if not call.identity_confirmed:
        yield f"{call.tool_key} went out although the customer had not signed in"
    decisive = Check.objects.filter(
        call__session=call.session_id,
        problem_type=call.diagnosis.problem_type if call.diagnosis else "",
        call__verdict__in=[Verdict.PASSED, Verdict.FAILED],
        call__finished_at__lte=call.started_at or call.created_at,
    )
    latest = decisive.select_related("call").last()
    if latest and latest.call.verdict == Verdict.PASSED:
        yield f"{call.tool_key} went out although its check had passed in tool call {latest.call_id}"
