"""The AI's record of a ticket, as its page in the desk shows it, in four queries at most."""

from itertools import groupby
from typing import Any

from django.db.models import Exists, FilteredRelation, OuterRef, Q, QuerySet

from agents.diagnosis.handoff import latest_diagnosis
from agents.models import Diagnosis, Evidence, Session, ToolCall, Walk, Watch
from support.prepared import prepared, with_related
from tickets.models import Ticket


def sessions_of(ticket: Any) -> list[Session]:
    """Returns the newest first. They are cached on the ticket, so its thread and panel read them once."""
    if not hasattr(ticket, "ai_sessions"):
        ticket.ai_sessions = _read(ticket)
    return ticket.ai_sessions


def _read(ticket: Ticket) -> list[Session]:
    sessions = _sessions(ticket.pk)
    diagnoses = _diagnoses(ticket.pk) if sessions else []
    calls = _calls(ticket.pk) if any(session.has_calls for session in sessions) else []
    walks = _walks(ticket.pk) if any(session.has_walks for session in sessions) else []
    for session in sessions:
        session.ticket = ticket
        session.diagnosis_list = [each for each in diagnoses if each.session_id == session.pk]
        session.latest_diagnosis = latest_diagnosis(session.diagnosis_list)
        session.call_list = [each for each in calls if each.session_id == session.pk]
        session.walk_list = [each for each in walks if each.session_id == session.pk]
    return sessions


def _sessions(ticket_id: int) -> list[Any]:
    sessions = []
    joined: list[Any] = _sessions_with_problems(ticket_id)
    for session, rows in groupby(joined):
        session.problem_list = [row.problem for row in rows if hasattr(row, "problem")]
        session.types_with_a_fix = {problem.problem_type for problem in session.problem_list if problem.fix}
        sessions.append(session)
    return sessions


def _walks(ticket_id: int) -> list[Walk]:
    walks = []
    joined: list[Any] = _walks_with_steps(ticket_id)
    for walk, rows in groupby(joined):
        walk.step_list = [row.step_record for row in rows if hasattr(row, "step_record")]
        for step in walk.step_list:
            step.walk = walk
        walks.append(walk)
    # A walk that was continued may have entered a runbook in its earlier row.
    entered = {step.called_id: step.called for walk in walks for step in walk.step_list if step.called_id}
    for walk in walks:
        walk.flow = walk.flow_with(entered)
    return walks


@prepared
def _sessions_with_problems(ticket_id: int) -> QuerySet[Session]:
    """The query gives a row for each problem, and one for a session that has none."""
    sessions = Session.objects.filter(ticket=ticket_id).with_news()
    return with_related(
        sessions.annotate(problem=FilteredRelation("problems")).order_by("-id", "problem__id"),
        *["escalation", "suggestion__diagnosis", "suggestion__editor", "problem__watch"],
        *[f"problem__evidence__{part}" for part in ("before__call", "after__call", "customer_message")],
    ).annotate(
        has_calls=Exists(ToolCall.objects.filter(session=OuterRef("pk"))),
        has_walks=Exists(Walk.objects.filter(session=OuterRef("pk"))),
    )


@prepared
def _diagnoses(ticket_id: int) -> QuerySet[Diagnosis]:
    return with_related(Diagnosis.objects.filter(session__ticket=ticket_id), "mark__actor", "mark__article")


@prepared
def _calls(ticket_id: int) -> QuerySet[ToolCall]:
    """Of a watch's many runs, it gives the latest and the one that was proof."""
    is_latest = Exists(Watch.objects.filter(call=OuterRef("pk")))
    is_proof = Exists(Evidence.objects.filter(after__call=OuterRef("pk")))
    calls = ToolCall.objects.filter(~Q(source=ToolCall.Source.WATCH) | is_latest | is_proof)
    return with_related(calls.filter(session__ticket=ticket_id), "decided_by", "as_check")


@prepared
def _walks_with_steps(ticket_id: int) -> QuerySet[Walk]:
    """The query gives a row for each step, and one for a walk that has none."""
    walks = Walk.objects.filter(session__ticket=ticket_id).annotate(step_record=FilteredRelation("steps"))
    walks = walks.order_by("id", "step_record__id")
    return with_related(walks, "version__runbook", "step_record__called__runbook")
