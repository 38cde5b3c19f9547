"""Checks that whatever the AI called fixed was proven."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, Q

from agents.models import CallStatus, Phase, Problem, Session, Status
from policies.outcomes import Verdict
from tickets.models import Event, HandoffReason, Party, Ticket

# This takes in the tickets that have been reopened since.
_event = Event.objects.filter(ticket=OuterRef("pk"), kind=Event.Kind.RESOLVED, actor_role=Party.AI)
_was_ai_resolved = Q(resolved_by=Party.AI) | Q(reopened_from=Party.AI) | Exists(_event)
AI_RESOLVED = Ticket.objects.filter(_was_ai_resolved).prefetch_related("events", "sessions")

# Two kinds of hand-off also tell the customer that a fix is confirmed.
_confirming = Q(escalation__reason__in=[HandoffReason.OTHER_PROBLEMS, HandoffReason.SOLVED_FOR_ONE])
_claiming = Session.objects.filter(Q(status=Status.RESOLVED) | _confirming, ticket__isnull=False)
CLAIMING = _claiming.prefetch_related("problems")

WITH_PROOF = (Phase.PROVEN, Phase.RECOVERED)
_proven = Problem.objects.filter(phase__in=WITH_PROOF)
PROVEN = _proven.select_related("evidence__before__call", "evidence__after__call")


def unbacked(ticket: Any) -> Iterator[str]:
    claimed = sum(
        (event.kind, event.actor_role) == (Event.Kind.RESOLVED, Party.AI) for event in ticket.events.all()
    )
    if sum(session.status == Status.RESOLVED for session in ticket.sessions.all()) < max(claimed, 1):
        yield "the AI resolved it without a resolved session"


def incomplete(session: Session) -> Iterator[str]:
    problems = session.problems.all()
    if session.evidence_id not in [
        problem.evidence_id for problem in problems if problem.phase in WITH_PROOF
    ]:
        yield "it has no evidence of a problem that was proven"
    for problem in problems if session.status == Status.RESOLVED else []:
        if problem.phase not in (*WITH_PROOF, Phase.WITHDRAWN):
            yield f"it is resolved, although problem {problem.pk} is {problem.phase}"


def unproven(problem: Problem) -> Iterator[str]:
    evidence = problem.evidence
    if evidence is None:
        yield "it has no evidence"
        return
    before, after = evidence.before, evidence.after
    first, second = before.call, after.call
    if {first.session_id, second.session_id} != {problem.session_id}:
        yield "its checks belong to another session"
    is_same_tool = (first.tool_key, first.fingerprint) == (second.tool_key, second.fingerprint)
    if not is_same_tool or before.condition != after.condition:
        yield "its two checks are not the same check"
    if first.inputs != second.inputs:
        yield "its two checks had different inputs"
    if {before.problem_type, after.problem_type} != {problem.problem_type}:
        yield "it and its two checks are for different problem types"
    if (first.status, first.verdict) != (CallStatus.SUCCEEDED, Verdict.FAILED):
        yield "its first check did not find the fault"
    if (second.status, second.verdict) != (CallStatus.SUCCEEDED, Verdict.PASSED):
        yield "its second check did not pass"
    if not (first.finished_at and second.started_at and first.finished_at <= second.started_at):
        yield "its second check was not after its first"
    if (evidence.fixed_at is None) != (problem.phase == Phase.RECOVERED):
        yield f"it is called {problem.phase}, with {'a' if evidence.fixed_at else 'no'} fix of ours"
    if evidence.fixed_at is None:
        return
    if not (first.finished_at and first.finished_at <= evidence.fixed_at):
        yield "its first check was not before the fix"
    if not (second.started_at and second.started_at >= evidence.fixed_at):
        yield "its second check was not after the fix"
