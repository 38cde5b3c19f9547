"""The buttons that a session waits for its customer to press. A press needs no call to the model."""

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils.translation import gettext as _

from agents.diagnosis import actions, notices
from agents.diagnosis.memory import Memory
from agents.diagnosis.transitions import WAITS_FOR_A_PERSON, Event, transition
from agents.models import CallStatus, Interaction, Phase, Problem, ProblemKind, Session, StepRecord, ToolCall
from agents.models.problems import ACTIVE_PHASES
from agents.waking import make_due
from support.errors import Conflict, Refused
from support.models import User
from support.prepared import prepared, with_related
from tickets import access
from tickets import actions as desk
from tickets.models import Channel, Message, Party, Ticket

Kind = Interaction.Kind

DONE = "Done"


def call_awaiting_consent(ticket: Ticket) -> ToolCall | None:
    return _calls_awaiting_consent.first(ticket.pk)


def waiting_step(ticket: Ticket) -> StepRecord | None:
    """Returns None while the AI reads a written reply, because that may be the answer already."""
    return _waiting_steps.first(ticket.pk)


def step_awaiting_answer(ticket: Ticket) -> StepRecord | None:
    record = waiting_step(ticket)
    return record if record and record.step.labels else None


def button_name(record: StepRecord) -> str:
    """Names the step that awaits an answer, so that a stale button cannot answer another runbook's."""
    is_taken = vars(record)["first_version_with_its_id"] != record.walk.version_id
    return f"{record.step_id}@{record.walk.version_id}" if is_taken else record.step_id


def advice_awaiting_done(ticket: Ticket) -> Message | None:
    """Returns the message with the advice or the `say` step that the customer has yet to try on a fault."""
    said = None if ticket.ai_is_working else _said_about_the_waiting_fault.first(ticket.pk)
    if said and said.kind == Kind.STEP:
        record = waiting_step(ticket)
        return said.message if record and record.step.kind == "say" else None
    return said.message if said and said.kind == Kind.SOLUTION else None


@prepared
def _said_about_the_waiting_fault(ticket_id: int) -> QuerySet[Interaction]:
    """The newest comes first. Small talk, notices and answers on the side leave the advice standing."""
    waiting = Problem.objects.filter(
        session=OuterRef("session"), phase=Phase.AWAIT_REPLY, kind=ProblemKind.FAULT
    )
    said = Interaction.objects.filter(
        session__ticket=ticket_id,
        session__due_at=None,
        message__author_role=Party.AI,
        diagnosis__problem_type__in=waiting.values("problem_type"),
    )
    asides = [Kind.SMALL_TALK, Kind.NOTICE, Kind.ANSWER]
    return with_related(said.exclude(kind__in=asides).order_by("-id"), "message")


@prepared
def _calls_awaiting_consent(ticket_id: int) -> QuerySet[ToolCall]:
    return ToolCall.objects.filter(session__ticket=ticket_id, status=CallStatus.AWAITING_CONSENT)


@prepared
def _waiting_steps(ticket_id: int) -> QuerySet[StepRecord]:
    active = Problem.objects.filter(
        session__ticket=ticket_id, session__due_at=None, phase__in=WAITS_FOR_A_PERSON
    )
    alike = StepRecord.objects.filter(walk__session__ticket=ticket_id, step_id=OuterRef("step_id"))
    records = StepRecord.objects.filter(walk__in=active.values("walk")).annotate(
        first_version_with_its_id=Subquery(alike.values("walk__version")[:1])
    )
    return with_related(records.filter(outcome=StepRecord.Outcome.WAITING), "walk__version")


@transaction.atomic
def answer_step(*, ticket: Ticket, actor: User, step_id: str, label: str, channel: Channel) -> None:
    access.require_requester(actor, ticket)
    desk.lock(ticket)
    record = step_awaiting_answer(ticket)
    if record is None or button_name(record) != step_id:
        raise Conflict(_("That question is no longer waiting for an answer."))
    answer = record.answer_named(label)
    if answer is None:
        raise Refused(f"The answers to this question are: {', '.join(record.shown_labels)}.")
    line = record.shown_label(answer.label)
    message = desk.write_as_customer(ticket=ticket, actor=actor, body=line, channel=channel)
    record.leave(StepRecord.Outcome.ANSWERED, answer.label).save()
    _go_on(message, Event.BUTTON_PRESSED)


@transaction.atomic
def report_done(*, ticket: Ticket, actor: User, message_id: int, channel: Channel) -> None:
    """The customer has done what that message says, so the problem's check is run."""
    access.require_requester(actor, ticket)
    desk.lock(ticket)
    advice = advice_awaiting_done(ticket)
    if advice is None or advice.pk != message_id:
        raise Conflict(_("That step is no longer waiting for you."))
    line = desk.write_as_customer(ticket=ticket, actor=actor, body=notices.PRESSED_DONE(), channel=channel)
    _go_on(line, Event.PRESSED_DONE)


def _go_on(line: Message, event: Event) -> None:
    """`line` is what the press has left in the thread. The model need not read it."""
    session = actions.active_session(line.ticket)
    assert session
    # No worker has the session, or the button would not have been waiting.
    problem = session.problems.get(phase__in=ACTIVE_PHASES)
    problem.awaits_proof, session.read_message_id = False, line.pk
    if event == Event.PRESSED_DONE:
        problem.await_proof()
    transition(problem, event)
    problem.save()
    make_due(session=session)


@transaction.atomic
def confirm_identity(*, ticket: Ticket, actor: User) -> None:
    """The customer has used the sign-in link, so a runbook, look-up or check that waited for it goes on."""
    desk.lock(ticket)
    session = actions.active_session(ticket)
    was_awaited = session is not None and _awaits_sign_in(session)
    desk.confirm_identity(ticket=ticket, actor=actor, was_awaited=was_awaited)
    if session and was_awaited:
        make_due(session=session)


def _awaits_sign_in(session: Session) -> bool:
    return any(map(Memory.model_validate(session.memory).awaits_sign_in, session.problems.all()))
