"""One press hands back every ticket that an outage or the kill switch handed off and nobody has touched."""

import time
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from support.backlogs import process_backlog
from support.errors import Conflict, Unavailable
from support.models import User
from tickets import actions
from tickets.actions.core import record
from tickets.desk import bulk
from tickets.models import Event, HandoffReason, Party, QueuedHandBack, Status, Ticket
from tickets.models.tickets import URGENT_FIRST
from tickets.person_requests import ASKED_DETAIL, ASKED_FOR_A_PERSON, AskedForAPerson

REASONS = [HandoffReason.PROVIDER_FAILED, HandoffReason.KILL_SWITCH]
HANDED_OFF = Q(handoff_reason__in=REASONS, status=Status.OPEN)
SECONDS_IN_REQUEST = 20  # within what a proxy waits


def count_offered(tickets: QuerySet[Ticket]) -> int:
    """Reading messages is too slow for a page, so a request in words counts until a press has found it."""
    return _offered(tickets).filter(wants_person=False).count()


def hand_back(tickets: QuerySet[Ticket], *, actor: User) -> bulk.Outcome:
    """Hands back as many tickets as the request has time for, and leaves the rest to a worker."""
    outcome = bulk.Outcome(*bulk.WORDING["hand-back"])
    # Those that will be skipped come first, so that the answer can name them.
    remaining = iter(_offered(tickets).order_by("-wants_person", *URGENT_FIRST).values_list("pk", flat=True))
    deadline = time.monotonic() + SECONDS_IN_REQUEST
    for ticket_id in remaining:
        _hand_back_one(ticket_id, actor, outcome)
        if isinstance(refusal := outcome.refusals.get(ticket_id), Unavailable):
            raise refusal  # the kill switch, which would refuse the rest too
        if outcome.done and time.monotonic() >= deadline:
            break
    if not (outcome.done or outcome.refusals):
        raise Conflict("No untouched ticket is left to hand back.")
    rows = [QueuedHandBack(ticket_id=ticket_id, actor=actor) for ticket_id in remaining]
    outcome.queued = len(QueuedHandBack.objects.bulk_create(rows, ignore_conflicts=True))
    return outcome


def hand_back_queued() -> None:
    process_backlog(QueuedHandBack.objects.select_related("actor"), _hand_back_queued_one)


def _hand_back_queued_one(row: QueuedHandBack) -> None:
    """A ticket that is refused stays in its queue, where the next press gives the reason."""
    _hand_back_one(row.ticket_id, row.actor, bulk.Outcome(*bulk.WORDING["hand-back"]))
    row.delete()


def _offered(tickets: QuerySet[Ticket]) -> QuerySet[Any]:
    requests = Event.objects.filter(ASKED_FOR_A_PERSON, ticket=OuterRef("pk"))
    return _untouched(tickets).filter(queued_hand_back=None).annotate(wants_person=Exists(requests))


def _untouched(tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
    hand_offs = Event.objects.filter(kind=Event.Kind.HANDED_OFF, actor_role=Party.AI)
    later_hand_offs = hand_offs.filter(ticket=OuterRef("ticket"), pk__gt=OuterRef("pk"))
    touches = Event.objects.filter(~Exists(later_hand_offs), ticket=OuterRef("pk"), actor_role=Party.STAFF)
    return tickets.filter(HANDED_OFF, ~Exists(touches))


def _hand_back_one(ticket_id: int, actor: User, outcome: bulk.Outcome) -> None:
    with transaction.atomic():
        with outcome.attempt(ticket_id):
            ticket = bulk.locked(ticket_id)
            if not _untouched(Ticket.objects.filter(pk=ticket_id)).exists():
                raise Conflict("Someone has just dealt with it.")
            bulk.require_fit_for_the_ai(ticket)
            actions.hand_back(ticket=ticket, actor=actor)
        if isinstance(outcome.refusals.get(ticket_id), AskedForAPerson):
            _record_request(bulk.locked(ticket_id))


def _record_request(ticket: Ticket) -> None:
    """The line tells staff why the ticket stayed, and takes it out of the count."""
    if not ticket.events.filter(ASKED_FOR_A_PERSON).exists():
        record(ticket, Event.Kind.HANDED_OFF, actor=None, role=Party.CUSTOMER, detail=ASKED_DETAIL)
