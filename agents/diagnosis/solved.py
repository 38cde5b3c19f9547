"""Decides whether a press of "That solved it" goes to the AI, or resolves the ticket at once."""

from django.utils.translation import gettext as _

from agents.diagnosis import actions, attention, checks, notices
from agents.models import Problem, Session
from agents.runner import stop_reasons
from agents.tools import calls
from agents.waking import make_due
from support.errors import Conflict
from tickets import actions as desk
from tickets.models import Channel, Ticket


def take_press(ticket: Ticket, channel: Channel, message_id: int | None) -> bool:
    """The AI takes it if it has a check to run, or other problems to work on. The ticket is locked."""
    session = actions.active_session(ticket) if ticket.is_with_ai else None
    if session is None or stop_reasons.why_stopped(ticket.product_id, agent=session.agent):
        return False
    problems = list(session.problems.all())
    if (problem := attention.active(problems)) is None:
        return False
    if session.solved_press_id or (problem.awaits_proof and problem.says_fixed and session.due_at):
        return True  # It is acting on their word already.
    if message_id and _is_about_another_problem(session, message_id, problem, problems):
        raise Conflict(
            _("We have moved on to another problem since that message. Please look at the ticket.")
        )
    tools = calls.usable_tools(ticket.product_id)
    confirmed = ticket.is_confirmed_after_reply(channel)
    if not (checks.runnable(tools, problem.problem_type, confirmed=confirmed) or attention.waiting(problems)):
        return False

    has_unread = actions.last_customer_message(ticket).pk > session.read_message_id
    line = desk.write_as_customer(
        ticket=ticket,
        actor=ticket.requester,
        body=notices.PRESSED_SOLVED(),
        channel=channel,
        answers_our_mail=True,
    )
    session.solved_press = line
    if not has_unread:  # Otherwise the model reads it, together with what they wrote before it.
        session.read_message_id = line.pk
    make_due(session=session)
    return True


def _is_about_another_problem(
    session: Session, message_id: int, active: Problem, problems: list[Problem]
) -> bool:
    """Two questions may share a problem type, so it also counts that one has been confirmed since."""
    if any(not each.is_open and (each.confirmation_id or 0) > message_id for each in problems):
        return True
    said = session.interactions.filter(message=message_id, diagnosis__isnull=False)
    return said.exclude(diagnosis__problem_type=active.problem_type).exists()
