"""Mails staff what needs them: at once after a quiet spell, and otherwise gathered into one mail."""

import re
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.template.loader import render_to_string
from django.utils import timezone

from support.celery import wake
from support.models import User
from tickets import access
from tickets.models import (
    UNFINISHED,
    Announcement,
    Event,
    Handler,
    HandoffReason,
    OutgoingMail,
    Party,
    Status,
    Subscription,
    Ticket,
)

Kind = Event.Kind

PAUSE = timedelta(minutes=10)  # between two mails to one person
MOST_LISTED = 20
LATEST_COMMIT = timedelta(hours=1)  # after its event was made; far more than any transaction takes


@dataclass(frozen=True)
class Topic:
    name: str  # of its switch on Subscription
    label: str
    queue: str


APPROVALS = Topic("approvals", "Waiting for approval", queue="approvals")
ASSIGNMENTS = Topic("assignments", "Assigned to you", queue="mine")
REPLIES = Topic("replies", "Customer replied", queue="mine")
HANDOFFS = Topic("handoffs", "Needs a person", queue="needs-person")
TOPICS: dict[str, Topic] = {
    Kind.APPROVAL_ASKED: APPROVALS,
    Kind.ASSIGNED: ASSIGNMENTS,
    Kind.CUSTOMER_WROTE: REPLIES,
    Kind.HANDED_OFF: HANDOFFS,
    Kind.REOPENED: HANDOFFS,
    Kind.NOT_SPAM: HANDOFFS,
    Kind.UNLINKED: HANDOFFS,
}


@transaction.atomic
def send_due() -> None:
    team = User.objects.team()
    newcomers = team.exclude(pk__in=Subscription.objects.values("user"))
    Subscription.objects.bulk_create([Subscription(user=user) for user in newcomers], ignore_conflicts=True)
    # Locked, so a second worker waits here and then finds the work done.
    locked = Subscription.objects.select_for_update(no_key=True, of=["self"]).select_related("user")
    subscriptions = list(locked.filter(user__in=team).order_by("pk"))

    fresh = list(_unannounced())
    Announcement.objects.bulk_create(Announcement(event=event) for event in fresh)
    for subscription in subscriptions:
        subscription.unsent.add(*(event for event in fresh if _concerns(event, subscription)))

    rested = Q(mailed_at=None) | Q(mailed_at__lte=timezone.now() - PAUSE)
    waiting = set(Subscription.objects.filter(rested).exclude(unsent=None).values_list("pk", flat=True))
    for subscription in subscriptions:
        if subscription.pk in waiting:
            _mail(subscription)


def subscribe(*, actor: User, handoffs: bool, assignments: bool, replies: bool, approvals: bool) -> None:
    access.require_team(actor)
    switches = {"handoffs": handoffs, "assignments": assignments, "replies": replies, "approvals": approvals}
    Subscription.objects.update_or_create(user=actor, defaults=switches)


def forget_subjects(customer: User) -> None:
    """Take the customer's words, and any action to approve, out of the mails that staff were sent."""
    for ticket in customer.tickets.only("id"):
        for mail in OutgoingMail.objects.filter(message=None, body__contains=ticket.get_absolute_url()):
            mail.body = re.sub(rf"(?m)^#{ticket.pk} .*(\n  > .*)?", f"#{ticket.pk} (erased)", mail.body)
            mail.save(update_fields=["body"])


def _notable_events() -> QuerySet[Event]:
    """Lists, for each unfinished ticket, the latest event of each kind that staff are mailed about."""
    later = Event.objects.filter(ticket=OuterRef("ticket"), pk__gt=OuterRef("pk"))
    is_latest = ~Exists(later.filter(kind=OuterRef("kind")))
    events = Event.objects.filter(is_latest, kind__in=TOPICS, ticket__status__in=UNFINISHED)
    taking_over = Q(kind=Kind.HANDED_OFF, actor_role=Party.STAFF)
    # A reply is news to whoever had the ticket when it came. Of imported history the team has not heard yet.
    revives_history = Q(ticket__handoff_reason=HandoffReason.IMPORTED, actor_role=Party.CUSTOMER)
    is_for_nobody = (Q(ticket__assignee=None) & ~revives_history) | Exists(later.filter(kind=Kind.ASSIGNED))
    no_news = taking_over | (Q(kind=Kind.CUSTOMER_WROTE) & is_for_nobody)
    return events.exclude(no_news).select_related("ticket__product", "ticket__assignee")


def _unannounced() -> QuerySet[Event]:
    """Looks only at tickets that changed since about the last announcement, so as not to read every event."""
    news = _notable_events().filter(announcement=None)
    last = Announcement.objects.values_list("event__created_at", flat=True).last()
    return news.filter(ticket__updated_at__gt=last - LATEST_COMMIT) if last else news


def _topic(event: Event) -> Topic:
    topic = TOPICS[event.kind]
    return HANDOFFS if topic is REPLIES and not event.ticket.assignee_id else topic


def _concerns(event: Event, subscription: Subscription) -> bool:
    """This is checked again when the mail is written, so nobody is called to what a colleague has done."""
    ticket, person, topic = event.ticket, subscription.user, _topic(event)
    if event.actor_id == person.pk or not getattr(subscription, topic.name):
        return False
    if topic is APPROVALS:
        return ticket.awaits_approval and access.may_approve_on(person, ticket)
    if topic is ASSIGNMENTS:
        return ticket.assignee == person
    if topic is REPLIES:
        return ticket.assignee == person and ticket.status == Status.OPEN
    owner = ticket.assignee
    is_theirs = owner is None or owner == person or not owner.works_the_desk
    return is_theirs and (ticket.status, ticket.handler) == (Status.OPEN, Handler.HUMAN)


def _mail(subscription: Subscription) -> None:
    events = _notable_events().filter(
        access.on_visible_tickets(subscription.user), pk__in=subscription.unsent.all()
    )
    news: dict[Ticket, Event] = {}
    for event in events.order_by("-ticket__priority", "ticket", "id"):
        if _concerns(event, subscription):
            news[event.ticket] = event
    subscription.unsent.clear()
    if not news:
        return

    sections = [
        {"topic": topic, "listed": about[:MOST_LISTED], "rest": about[MOST_LISTED:], "all": about}
        for topic in (APPROVALS, ASSIGNMENTS, REPLIES, HANDOFFS)
        if (about := [event for event in news.values() if _topic(event) is topic])
    ]
    context = {"sections": sections, "site": settings.SITE_URL}
    OutgoingMail.objects.create(
        recipient=subscription.user,
        subject=render_to_string("mail/digest_subject.txt", context).strip(),
        body=render_to_string("mail/digest.txt", context),
    )
    subscription.mailed_at = timezone.now()
    subscription.save(update_fields=["mailed_at"])
    wake("tickets.send_due_mail")
