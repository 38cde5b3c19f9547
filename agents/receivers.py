"""What the desk's signals mean for the AI. Each runs in the desk's transaction, with the ticket locked."""

from typing import Any

from django.dispatch import receiver

from agents import actions
from agents.diagnosis.agent import DOMAIN
from agents.duplicates import offers
from agents.models import Session, Status
from support.errors import Conflict, Unavailable
from support.models import User
from tickets import signals
from tickets.models import HandoffReason, Ticket


@receiver(signals.opened)
def start_on_new_ticket(ticket: Ticket, **kwargs: Any) -> None:
    if ticket.is_with_ai:
        actions.start_session(ticket=ticket, agent=DOMAIN, trigger=Session.Trigger.NEW_TICKET)


@receiver(signals.opened)
def look_for_a_known_issue(ticket: Ticket, **kwargs: Any) -> None:
    offers.consider(ticket)


@receiver(signals.handed_back)
def start_again(ticket: Ticket, **kwargs: Any) -> None:
    # Refusing rolls the hand-back back, which spares the customer a second hand-off notice.
    match actions.why_not_start(ticket):
        case (HandoffReason.KILL_SWITCH, _):
            raise Unavailable("The kill switch is on, so the AI takes no tickets.")
        case (HandoffReason.AI_OFF, _):
            raise Conflict(f"The AI is off for {ticket.product}.")
        case (_, detail):
            raise Conflict(detail)
    actions.start_session(ticket=ticket, agent=DOMAIN, trigger=Session.Trigger.HANDED_BACK)


@receiver(signals.customer_wrote)
def take_a_turn(ticket: Ticket, **kwargs: Any) -> None:
    if session := actions.active_session(ticket):
        actions.hear_customer(session=session)


@receiver(signals.person_requested)
def hand_to_a_person(ticket: Ticket, actor: User, **kwargs: Any) -> None:
    if session := actions.active_session(ticket):
        actions.escalate(session=session, reason=HandoffReason.HUMAN_REQUESTED, actor=actor)


@receiver(signals.taken_over)
def step_aside(ticket: Ticket, actor: User, **kwargs: Any) -> None:
    if session := actions.active_session(ticket):
        actions.escalate(session=session, reason=HandoffReason.TAKEN_OVER, actor=actor)


@receiver(signals.ended)
def stop(ticket: Ticket, **kwargs: Any) -> None:
    if session := actions.active_session(ticket):
        actions.end(session=session, status=Status.CANCELLED)
