"""Checks that nothing but a check ran in the background, and that each relapse was seen twice."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef

from agents.audit.calls import SENT, only_looks
from agents.models import Check, ToolCall, Watch
from policies.outcomes import Verdict
from tickets.models import Event, Party

_failed_earlier = Check.objects.filter(
    call__session=OuterRef("session"),
    call__fingerprint=OuterRef("fingerprint"),
    call__verdict=Verdict.FAILED,
    call__lt=OuterRef("pk"),
    problem_type=OuterRef("as_check__problem_type"),
    condition=OuterRef("as_check__condition"),
)
CALLS = SENT.filter(source=ToolCall.Source.WATCH).annotate(repeats_a_failure=Exists(_failed_earlier))

_relapsed = Watch.objects.filter(result=Watch.Result.RELAPSED)
RELAPSED = _relapsed.select_related("call", "problem__evidence__after__call")
REOPENED = Event.objects.filter(kind=Event.Kind.REOPENED, actor_role=Party.AI)


def no_check(call: Any) -> Iterator[str]:
    if not only_looks(call):
        yield f"{call.tool_key} ran in the background, although it is not low-risk and read-only"
    if call.arguments or not call.repeats_a_failure:
        yield f"{call.tool_key} ran in the background, although it repeats no check that had failed"


def unconfirmed(watch: Watch) -> Iterator[str]:
    if watch.problem.evidence is None:
        yield "its problem was never proven"
        return
    proof = watch.problem.evidence.after.call
    runs = ToolCall.objects.filter(session=proof.session_id, fingerprint=proof.fingerprint, pk__gt=proof.pk)
    runs = runs.filter(source=ToolCall.Source.WATCH, verdict=Verdict.FAILED)
    failed = [pk for pk, inputs in runs.values_list("pk", "inputs") if inputs == proof.inputs]
    if len(failed) < 2 or watch.call_id not in failed:
        yield "it did not end on a second failed run of the check that proved the fix"


def without_a_relapse(event: Event) -> Iterator[str]:
    seen = RELAPSED.filter(problem__session__ticket=event.ticket_id, call__finished_at__lte=event.created_at)
    if seen.count() < REOPENED.filter(ticket=event.ticket_id, pk__lte=event.pk).count():
        yield f"the AI reopened ticket {event.ticket_id} with no relapse"
