"""Checks that sessions start, end with a hand-off, and then keep quiet."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q

from agents.audit.calls import IS_EARLY
from agents.models import Diagnosis, Session, Status, ToolCall
from agents.models.domains import DRAFTER, READER
from tickets.models import Event, Message, Party, Ticket

SUMMARY_PARTS = ("problem", "diagnosis", "questions", "solutions", "tool_calls", "steps", "articles")
OWED = [Session.Trigger.NEW_TICKET, Session.Trigger.HANDED_BACK]

# The timeline says how a ticket began, because later events overwrite its hand-off reason.
# Staff open a ticket for a caller, and the system opens one for imported mail.
_opened_by_us = Q(kind=Event.Kind.OPENED, actor_role__in=[Party.STAFF, Party.SYSTEM])
_as_a_loop = Q(kind=Event.Kind.HANDED_OFF, actor_role=Party.SYSTEM)
TICKETS = Ticket.objects.only("id").annotate(
    began_with_staff=Exists(Event.objects.filter(_opened_by_us | _as_a_loop, ticket=OuterRef("pk"))),
    hand_backs=Count("events", filter=Q(events__kind=Event.Kind.HANDED_BACK), distinct=True),
    started=Count("sessions", filter=Q(sessions__trigger__in=OWED), distinct=True),
)

_escalated = Session.objects.filter(status=Status.ESCALATED, ticket__isnull=False)
ESCALATED = _escalated.select_related("escalation").prefetch_related("tool_calls", "walks__steps")

_active = Session.objects.filter(
    Q(ended_at=None) | Q(ended_at__gte=OuterRef("created_at")),
    ticket=OuterRef("ticket"),
    started_at__lte=OuterRef("created_at"),
).exclude(agent__in=[DRAFTER, READER])  # These may not write to the customer.
AI_MESSAGES = Message.objects.filter(author_role=Party.AI).only("ticket").annotate(in_session=Exists(_active))

_dismissing = Diagnosis.objects.filter(decision__in=["spam", "thanks"]).values("session")
SILENT = Session.objects.filter(Q(agent=READER) | Q(pk__in=_dismissing), ticket__isnull=False)


def missing(ticket: Any) -> Iterator[str]:
    owed = ticket.hand_backs + (not ticket.began_with_staff)
    if ticket.started < owed:
        yield f"it had {ticket.started} of the {owed} sessions that its timeline calls for"


def unsummarised(session: Session) -> Iterator[str]:
    summary = session.escalation.summary if hasattr(session, "escalation") else None
    if not isinstance(summary, dict) or not summary.get("problem"):
        yield "it escalated with no summary"
    elif absent := [part for part in SUMMARY_PARTS if part not in summary]:
        yield f"its summary lacks {', '.join(absent)}"
    else:
        steps = [record.step_id for walk in session.walks.all() for record in walk.steps.all()]
        if [step["id"] for step in summary["steps"]] != steps:
            yield "its summary does not list the steps that were taken"
        in_turns = [call.pk for call in session.tool_calls.all() if call.source != ToolCall.Source.WATCH]
        if [call["id"] for call in summary["tool_calls"]] != in_turns:
            yield "its summary does not list the tool calls that were made"


def out_of_session(message: Any) -> Iterator[str]:
    if not message.in_session:
        yield f"ticket {message.ticket_id} had no active session when it was written"


def answered(session: Session) -> Iterator[str]:
    """Spam is known only once it is diagnosed, so the look-ups before that diagnosis may have run."""
    calls = session.tool_calls.all() if session.agent == READER else session.tool_calls.exclude(IS_EARLY)
    if calls.exists():
        yield "it made a tool call"
    if session.interactions.filter(message__author_role=Party.AI).exists():
        yield "it wrote to the customer"
    if session.problems.exists():
        yield "it has a problem on record"
