"""The AI's record of a ticket, as its page in the desk shows it, in four queries at most."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Exists, FilteredRelation, Model, OuterRef, QuerySet

from agents.models import Diagnosis, Session, ToolCall, Walk
from support.prepared import prepared, with_related
from tickets.models import Ticket


def sessions_of(ticket: Ticket) -> list[Session]:
    """Newest first. Kept on the ticket, so that its thread and its panel read them once."""
    if "ai_sessions" not in vars(ticket):
        vars(ticket)["ai_sessions"] = _read(ticket)
    found: list[Session] = vars(ticket)["ai_sessions"]
    return found


def _read(ticket: Ticket) -> list[Session]:
    sessions = _sessions(ticket.pk)
    for session in sessions:
        session.ticket = ticket
    has_calls, has_walks = (any(vars(each)[name] for each in sessions) for name in ("has_calls", "has_walks"))
    rows = _walks_with_steps(ticket.pk) if has_walks else []
    walks = list({row.pk: row for row in rows}.values())
    steps = [step for row in rows if (step := getattr(row, "step_record", None))]
    _share_out(_diagnoses(ticket.pk) if sessions else [], sessions, by="session", into="diagnosis_list")
    _share_out(_calls(ticket.pk) if has_calls else [], sessions, by="session", into="call_list")
    _share_out(walks, sessions, by="session", into="walk_list")
    _share_out(steps, walks, by="walk", into="step_list")
    return sessions


def _share_out(rows: Iterable[Model], owners: Sequence[Model], *, by: str, into: str) -> None:
    """What prefetch_related does, for prepared queries. A row newer than its owner's query is left out."""
    by_id: dict[int, Any] = {owner.pk: owner for owner in owners}
    for owner in owners:
        setattr(owner, into, [])
    for row in rows:
        if its := by_id.get(getattr(row, f"{by}_id")):
            setattr(row, by, its)
            getattr(its, into).append(row)


@prepared
def _sessions(ticket_id: int) -> QuerySet[Session]:
    sessions = Session.objects.filter(ticket=ticket_id).with_news().order_by("-id")
    return with_related(
        sessions,
        *["escalation", "suggestion__diagnosis", "suggestion__editor"],
        *["evidence__before__call", "evidence__after__call", "evidence__customer_message"],
    ).annotate(
        has_calls=Exists(ToolCall.objects.filter(session=OuterRef("pk"))),
        has_walks=Exists(Walk.objects.filter(session=OuterRef("pk"))),
    )


@prepared
def _diagnoses(ticket_id: int) -> QuerySet[Diagnosis]:
    return with_related(Diagnosis.objects.filter(session__ticket=ticket_id), "mark__actor", "mark__article")


@prepared
def _calls(ticket_id: int) -> QuerySet[ToolCall]:
    return with_related(ToolCall.objects.filter(session__ticket=ticket_id), "decided_by", "as_check")


@prepared
def _walks_with_steps(ticket_id: int) -> QuerySet[Walk]:
    """A row for each step, and one for a walk that has none."""
    walks = Walk.objects.filter(session__ticket=ticket_id).annotate(step_record=FilteredRelation("steps"))
    return with_related(walks.order_by("id", "step_record__id"), "version__runbook", "step_record")
