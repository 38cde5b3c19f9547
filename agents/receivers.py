"""The AI's signal receivers. The desk sends its signals in a transaction, with the ticket locked."""

from datetime import datetime
from typing import Any

from django.db.models.signals import pre_save
from django.dispatch import receiver

from agents.chats.strangers import move_chats
from agents.desk import customer_data
from agents.diagnosis import actions, consent, pending
from agents.diagnosis.after_resolution import actions as reading
from agents.diagnosis.drafts import actions as drafts
from agents.duplicates import offers
from agents.evaluation.playground import actions as playground
from agents.models import Session
from agents.models.domains import DIAGNOSIS, DRAFTER
from agents.runner import stop_reasons
from knowledge.models import Article
from policies.models import KillSwitch
from support.models import Product, User
from tickets import actions as desk
from tickets import signals
from tickets.models import Channel, HandoffReason, Message, Ticket
from tickets.records.addresses import addresses_of


@receiver(signals.opened)
def start_on_new_ticket(ticket: Ticket, **kwargs: Any) -> None:
    if not ticket.is_with_ai:
        return
    only_drafts = stop_reasons.mode_of.first(ticket.product_id) == Product.Mode.DRAFT
    if only_drafts:
        desk.hand_off(ticket=ticket, reason=HandoffReason.DRAFT_MODE, notice="")
    agent = DRAFTER if only_drafts else DIAGNOSIS
    actions.start_session(ticket=ticket, agent=agent, trigger=Session.Trigger.NEW_TICKET)


@receiver(signals.opened)
def look_for_a_known_issue(ticket: Ticket, **kwargs: Any) -> None:
    offers.consider(ticket)


@receiver(signals.handed_back)
def start_on_hand_back(ticket: Ticket, actor: User, **kwargs: Any) -> None:
    # Refusing rolls the hand-back back, which spares the customer a second hand-off notice.
    actions.require_startable(ticket, agent=DIAGNOSIS)
    drafts.withdraw(ticket=ticket, actor=actor)
    actions.start_session(ticket=ticket, agent=DIAGNOSIS, trigger=Session.Trigger.HANDED_BACK)


@receiver(signals.customer_wrote)
def wake_on_customer_message(
    ticket: Ticket, message: Message, channel: Channel, seen_at: datetime | None, **kwargs: Any
) -> None:
    if session := actions.active_session(ticket):
        call = consent.take_reply(session=session, message=message, channel=channel, seen_at=seen_at)
        actions.wake_for_reply(session=session, message=message, about=call)
    elif ticket.has_unread_reply:
        reading.start(ticket=ticket)


@receiver(signals.reopened)
def stop_reading(ticket: Ticket, **kwargs: Any) -> None:
    reading.stop(ticket=ticket)


@receiver(signals.staff_wrote)
def record_staff_reply(ticket: Ticket, actor: User, message: Message, **kwargs: Any) -> None:
    drafts.record_reply(ticket=ticket, actor=actor, message=message)


@receiver(signals.person_requested)
def hand_off_on_request(ticket: Ticket, actor: User, **kwargs: Any) -> None:
    session = actions.active_session(ticket)
    if session and not session.drafts_reply:
        actions.escalate(session=session, reason=HandoffReason.HUMAN_REQUESTED, actor=actor)


@receiver(signals.taken_over)
def end_on_take_over(ticket: Ticket, actor: User, **kwargs: Any) -> None:
    session = actions.active_session(ticket)
    if session and not session.only_reads:  # Until it has read the reply, the ticket is in nobody's queue.
        actions.escalate(session=session, reason=HandoffReason.TAKEN_OVER, actor=actor)


@receiver(signals.ended)
def cancel_on_ticket_end(ticket: Ticket, actor: User | None, **kwargs: Any) -> None:
    drafts.withdraw(ticket=ticket, actor=actor)
    session = actions.active_session(ticket)
    if session and not session.only_reads:
        actions.end_with_ticket(session=session, actor=actor)


@receiver(signals.adopted)
def go_on_for_the_customer(stranger: User, customer: User, tickets: list[Ticket], **kwargs: Any) -> None:
    for ticket in tickets:
        pending.confirm_identity(ticket=ticket, actor=customer)
    move_chats(stranger=stranger, customer=customer)


@receiver(signals.erased)
def erase_customer_data(customer: User, **kwargs: Any) -> None:
    customer_data.erase(customer)
    playground.forget(customer)
    for flips in (KillSwitch.objects, KillSwitch.history):
        flips.filter(flipped_by__in=addresses_of(customer)).update(flipped_by="a former admin")


@receiver(pre_save, sender=Article)
def keep_cases_with_their_article(instance: Article, raw: bool, **kwargs: Any) -> None:
    if instance.pk and not raw:
        playground.follow(instance)
