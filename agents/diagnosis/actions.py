"""Starts, wakes and ends sessions. Unless one says otherwise, the caller holds the ticket's lock."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from agents.diagnosis import hand_back, handoff, reports
from agents.diagnosis.transitions import Event, on_their_word, transition
from agents.models import Escalation, Interaction, Phase, Problem, Session, Status, StepRecord, ToolCall, Walk
from agents.models.domains import DRAFTER
from agents.runner import stop_reasons
from agents.tools import calls
from agents.waking import create_due_session, make_due, wake_session
from policies.models import Budget
from support import limits, logs
from support.errors import Conflict
from support.models import User
from support.prepared import prepared
from tickets import access
from tickets import actions as desk
from tickets.models import HandoffReason as Reason
from tickets.models import Message, Party, Priority, Ticket
from tickets.person_requests import asked_for_a_person

# Each customer message puts the turn off by this long, so that a burst of them gets one answer.
QUIET_PERIOD = timedelta(seconds=1.5)

_LAST_STEP_OUTCOMES = {
    Reason.TOOL_FAILED: StepRecord.Outcome.FAILED,
    Reason.UNVERIFIED_FIX: StepRecord.Outcome.SAID_FIXED,
}


def active_session(ticket: Ticket) -> Session | None:
    """Returns the ticket's active session, and locks it."""
    session = _locked_session.first(ticket.pk)
    if session:
        session.ticket = ticket
    return session


@prepared
def _locked_session(ticket_id: int) -> QuerySet[Session]:
    return Session.objects.select_for_update(no_key=True).active().filter(ticket=ticket_id)


def why_not_start(ticket: Ticket, *, agent: str) -> tuple[Reason, str] | None:
    if reason := stop_reasons.why_stopped(ticket.product_id, agent=agent):
        return reason, ""
    limit = Budget.current().daily_sessions
    if len(_sessions_since(timezone.now() - timedelta(days=1), ticket.requester_id)) >= limit:
        return Reason.BUDGET_EXHAUSTED, f"This customer has had {limit} AI sessions in 24 hours."
    return None


@prepared
def _sessions_since(since: datetime, customer_id: int) -> QuerySet[Session, int]:
    theirs = Session.objects.filter(ticket__requester=customer_id, started_at__gt=since)
    # The first session on a ticket that a stranger left has come out of the strangers' allowance.
    theirs = theirs.exclude(
        trigger=Session.Trigger.NEW_TICKET, ticket__left_by__isnull=False, ticket__follows=None
    )
    # A session that ended before any worker claimed it cost nothing.
    return theirs.exclude(fence=0, ended_at__isnull=False).values_list("id", flat=True).order_by()


def require_startable(ticket: Ticket, *, agent: str) -> None:
    """Staff who ask for a session learn more from a refusal than from a session that ends at once."""
    if obstacle := why_not_start(ticket, agent=agent):
        reason, detail = obstacle
        raise Conflict(detail) if detail else stop_reasons.refusal(reason, ticket.product)


@transaction.atomic
def start_session(
    *, ticket: Ticket, agent: str, trigger: Session.Trigger, read_message_id: int = 0
) -> Session:
    """Locks the ticket, and starts a session unless one is active already."""
    desk.lock(ticket)
    if session := active_session(ticket):
        return session
    obstacle = why_not_start(ticket, agent=agent)
    latest, read = last_customer_message(ticket), read_message_id
    if trigger == Session.Trigger.HANDED_BACK and asked_for_a_person(ticket):
        # Staff have overruled that request, so it must not end this session too. Otherwise the model
        # reads as new each message that it has not read, in case one holds a request that nobody has noticed.
        read = latest.pk
    elif agent == DRAFTER:
        read = _last_answered_id(ticket)
    session = create_due_session(agent=agent, trigger=trigger, ticket=ticket, read_message_id=read)
    logs.note(ticket_id=ticket.pk, session_id=session.pk)
    Interaction.objects.create(session=session, kind=Interaction.Kind.CUSTOMER_MESSAGE, message=latest)
    if trigger == Session.Trigger.HANDED_BACK:
        hand_back.carry_over(session=session)
    if obstacle:
        escalate(session=session, reason=obstacle[0], detail=obstacle[1])
    else:
        wake_session(session.pk)
    return session


def last_customer_message(ticket: Ticket) -> Message:
    return ticket.messages.filter(author_role=Party.CUSTOMER).latest("id")


def _last_answered_id(ticket: Ticket) -> int:
    """The id of the customer's last message before the latest reply, or 0."""
    replies = access.public_messages(ticket).filter(author_role__in=[Party.STAFF, Party.AI])
    answered = ticket.messages.filter(
        author_role=Party.CUSTOMER, pk__lt=replies.order_by("-id").values("id")[:1]
    )
    return answered.values_list("id", flat=True).last() or 0


def wake_for_reply(*, session: Session, message: Message, about: ToolCall | None) -> None:
    session.interactions.create(kind=Interaction.Kind.CUSTOMER_MESSAGE, message=message, call=about)
    make_due(session=session, after=QUIET_PERIOD)


def escalate(*, session: Session, reason: Reason, detail: str = "", actor: User | None = None) -> None:
    """Ends the session, gives staff the ticket with a summary, and tells the customer."""
    if session.only_reads:  # It has nothing to hand over, and the customer never knew of it.
        end(session=session, status=Status.CANCELLED)
        desk.reopen_unread(ticket=session.its_ticket, reason=reason)
        return
    end(session=session, status=Status.ESCALATED, last_step=_LAST_STEP_OUTCOMES.get(reason))
    summary = handoff.summarise(session, reason)
    detail = "\n".join(filter(None, [detail, handoff.what_is_left(summary)]))
    Escalation.objects.create(
        session=session, reason=reason, detail=limits.UNSTORABLE.sub("", detail), summary=summary, actor=actor
    )
    if session.drafts_reply:
        return  # Staff have had the ticket all along, and the customer never knew of this session.
    if reason == Reason.TAKEN_OVER:
        return  # The desk has moved the ticket, and whoever took it speaks next.
    if reason == Reason.UNVERIFIED_FIX and len(handoff.problems_left(summary)) == 1:
        desk.suggest_priority(ticket=session.its_ticket, priority=Priority.LOW)
    customer = actor if reason == Reason.HUMAN_REQUESTED else None
    desk.hand_off(ticket=session.its_ticket, reason=reason, notice=handoff.notice(reason), customer=customer)
    if reason == Reason.DRAFT_MODE:
        start_session(ticket=session.its_ticket, agent=DRAFTER, trigger=Session.Trigger.DRAFT_MODE)


def end(
    *,
    session: Session,
    status: Status,
    event_for: Callable[[Problem], Event] = lambda problem: Event.GAVE_UP,
    last_step: StepRecord.Outcome | None = None,
) -> None:
    """Ends the session, its unsent calls and its walks. `event_for` ends each problem that is still open."""
    session.move_to(status)
    session.save()
    calls.cancel_unsent(session, "The session ended.")
    reports.post(session)
    for problem in session.problems.select_related("walk"):
        problem.was_queued = problem.phase == Phase.QUEUED
        if problem.is_open:
            transition(problem, event_for(problem))
            problem.save(update_fields=["phase", "was_queued"])
        end_walk(problem, last_step=None if problem.was_queued else last_step)


def end_with_ticket(*, session: Session, actor: User | None) -> None:
    """Someone other than the AI has ended the ticket, which says what became of its open problems."""
    ticket = session.its_ticket
    if ticket.resolved_by == Party.CUSTOMER:
        end(session=session, status=Status.CANCELLED, event_for=on_their_word)
    elif ticket.is_finished and actor is None:
        end(session=session, status=Status.CANCELLED, event_for=lambda problem: Event.FELL_SILENT)
    else:
        end(session=session, status=Status.CANCELLED)


def end_walk(problem: Problem, *, last_step: StepRecord.Outcome | None = None) -> None:
    """Ends the walk of a problem that has ended."""
    walk = problem.walk
    if walk is None or walk.outcome != Walk.Outcome.UNDER_WAY:
        return
    if problem.phase == Phase.PROVEN:
        walk.end(Walk.Outcome.SOLVED, last_step=StepRecord.Outcome.FIXED)
    else:
        is_confirmed = problem.phase == Phase.CONFIRMED
        walk.end(
            Walk.Outcome.INTERRUPTED, last_step=StepRecord.Outcome.SAID_FIXED if is_confirmed else last_step
        )
