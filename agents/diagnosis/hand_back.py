"""Has a session that staff start by handing the ticket back go on from the one that handed it off."""

from agents.diagnosis.memory import Memory
from agents.diagnosis.transitions import Event, open_problem
from agents.models import Phase, Problem, Session, Status
from agents.models.domains import DIAGNOSIS
from tickets.models import Event as TicketEvent
from tickets.models import HandoffReason as Reason
from tickets.models import Party

# The AI gave up on one problem for these reasons, and may well do so again.
ABOUT_THE_PROBLEM = {
    *(Reason.LOW_CONFIDENCE, Reason.UNGROUNDED, Reason.POLICY, Reason.MODEL_REQUESTED),
    *(Reason.QUESTIONS_EXHAUSTED, Reason.SOLUTIONS_EXHAUSTED, Reason.RUNBOOK_EXHAUSTED),
    *(Reason.UNVERIFIED_FIX, Reason.VERIFICATION_FAILED, Reason.NOTHING_TO_FIX),
    *(Reason.RUNBOOK_HAND_OFF, Reason.REQUIREMENT_UNMET, Reason.MISSING_VALUE),
}


def carry_over(*, session: Session) -> None:
    """Gives the session the problems that were left open. The caller holds the locks.

    No check or fix is carried over. Staff may have done anything meanwhile, so proof starts afresh.
    """
    ticket = session.its_ticket
    previous = ticket.sessions.filter(agent=DIAGNOSIS, pk__lt=session.pk).select_related("escalation").last()
    if previous is None:
        return
    left: list[Problem] = []
    endings = ticket.events.filter(kind=TicketEvent.Kind.RESOLVED, created_at__gte=previous.started_at)
    if previous.status == Status.ESCALATED and not endings.exists():
        left = _left_open(previous)
        before = Memory.model_validate(previous.memory)
        memory = Memory(cited=before.cited, earlier_sessions=[*before.earlier_sessions, previous.pk])
        session.memory = memory.model_dump(mode="json", exclude_defaults=True)

    # What the model has read is not new, or it would raise the problems that have ended again.
    if left or ticket.messages.filter(author_role=Party.CUSTOMER, pk__gt=previous.read_message_id).exists():
        session.read_message_id = max(session.read_message_id, previous.read_message_id)
    for earlier in left:
        _continue(earlier, session, Event.SESSION_STARTED if earlier is left[0] else Event.RAISED).save()
    session.save()


def _left_open(previous: Session) -> list[Problem]:
    """The problem in hand comes first, unless it would cause another hand-off before the rest had a turn."""
    left = previous.problems.filter(phase=Phase.HANDED_OFF).exclude(summary="")
    has_failed = previous.escalation.reason in ABOUT_THE_PROBLEM
    return sorted(left, key=lambda each: (each.is_answered_question, each.was_queued != has_failed))


def _continue(earlier: Problem, session: Session, event: Event) -> Problem:
    problem = open_problem(session, event)
    problem.summary, problem.kind, problem.problem_type = earlier.summary, earlier.kind, earlier.problem_type
    problem.continues = earlier
    if earlier.is_answered_question and event == Event.RAISED:
        problem.fix, problem.fixed_at, problem.is_our_move = earlier.fix, earlier.fixed_at, False
    return problem
