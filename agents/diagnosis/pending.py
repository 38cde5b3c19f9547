"""The buttons that a session waits for its customer to press. A press needs no call to the model."""

from django.db import transaction
from django.db.models import QuerySet

from agents.diagnosis import actions
from agents.diagnosis.transitions import WAITS_FOR_A_PERSON, Event, transition
from agents.models import CallStatus, Phase, Problem, StepRecord, ToolCall
from agents.models.problems import ACTIVE_PHASES
from agents.waking import make_due
from support.errors import Conflict, Refused
from support.models import User
from support.prepared import prepared, with_related
from tickets import access
from tickets import actions as desk
from tickets.models import Channel, Ticket


def call_awaiting_consent(ticket: Ticket) -> ToolCall | None:
    return _calls_awaiting_consent.first(ticket.pk)


def step_awaiting_answer(ticket: Ticket) -> StepRecord | None:
    """Returns None while the AI reads a written reply, because that may be the answer already."""
    record = _waiting_steps.first(ticket.pk)
    return record if record and record.step.answers else None


@prepared
def _calls_awaiting_consent(ticket_id: int) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(session__ticket=ticket_id, status=CallStatus.AWAITING_CONSENT)


@prepared
def _waiting_steps(ticket_id: int) -> QuerySet[StepRecord]:
    active = Problem.objects.filter(
        session__ticket=ticket_id, session__due_at=None, phase__in=WAITS_FOR_A_PERSON
    )
    records = StepRecord.objects.filter(walk__in=active.values("walk"))
    return with_related(records.filter(outcome=StepRecord.Outcome.WAITING), "walk__version")


@transaction.atomic
def answer_step(*, ticket: Ticket, actor: User, step_id: str, label: str, channel: Channel) -> None:
    access.require_requester(actor, ticket)
    desk.lock(ticket)
    record = step_awaiting_answer(ticket)
    if record is None or record.step_id != step_id:
        raise Conflict("That question is no longer waiting for an answer.")
    answer = record.step.answer_named(label)
    if answer is None:
        raise Refused(f"The answers to this question are: {', '.join(record.step.labels)}.")
    message = desk.write_as_customer(ticket=ticket, actor=actor, body=answer.label, channel=channel)
    record.leave(StepRecord.Outcome.ANSWERED, answer.label).save()

    session = actions.active_session(ticket)
    assert session
    # No worker has the session, or the step would not have been waiting for an answer.
    problem = session.problems.get(phase__in=ACTIVE_PHASES)
    problem.awaits_proof, session.read_message_id = False, message.pk
    transition(problem, Event.BUTTON_PRESSED)
    problem.save()
    make_due(session=session)


@transaction.atomic
def confirm_identity(*, ticket: Ticket, actor: User) -> None:
    """The customer has used the sign-in link, so a runbook that was waiting for it goes on."""
    desk.lock(ticket)
    session = actions.active_session(ticket)
    was_awaited = session is not None and session.problems.filter(phase=Phase.AWAIT_SIGN_IN).exists()
    desk.confirm_identity(ticket=ticket, actor=actor, was_awaited=was_awaited)
    if session and was_awaited:
        make_due(session=session)
