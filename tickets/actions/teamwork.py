"""What the team keeps on a ticket for itself. None of it moves `updated_at`, which the customer is shown."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.dispatch import receiver
from django.utils import timezone

from support import limits
from support.errors import Refused
from support.models import User, left_team
from tickets import access
from tickets.actions.core import lock, record, refuse_if_missed, unassign_leaver
from tickets.models import UNFINISHED, Event, Party, Ticket, Viewer
from tickets.models.teamwork import TAG_CHARACTERS

TAGS_A_TICKET = 20
STILL_VIEWING = timedelta(seconds=15)  # three of a page's reports


@transaction.atomic
def add_tags(*, ticket: Ticket, actor: User, names: str, seen: int | None = None) -> None:
    """`names` is a comma-separated list."""
    access.require_team(actor)
    wanted = {_clean(name) for name in names.split(",") if name.strip()}
    if not wanted:
        raise Refused("Type a tag first.")
    lock(ticket)
    held = set(ticket.tags.values_list("name", flat=True))
    if len(held | wanted) > TAGS_A_TICKET:
        raise Refused(f"The limit is {TAGS_A_TICKET} tags on a ticket.")
    new = sorted(wanted - held)
    refuse_if_missed(ticket.events.filter(kind=Event.Kind.UNTAGGED, detail__in=new), actor, seen)
    for name in new:
        ticket.tags.create(name=name)
        record(ticket, Event.Kind.TAGGED, actor=actor, role=Party.STAFF, detail=name)


@transaction.atomic
def remove_tag(*, ticket: Ticket, actor: User, name: str, seen: int | None = None) -> None:
    access.require_team(actor)
    name = _clean(name)
    lock(ticket)
    refuse_if_missed(ticket.events.filter(kind=Event.Kind.TAGGED, detail=name), actor, seen)
    removed, _ = ticket.tags.filter(name=name).delete()
    if removed:
        record(ticket, Event.Kind.UNTAGGED, actor=actor, role=Party.STAFF, detail=name)


def report_viewing(*, ticket: Ticket, actor: User, is_writing: bool) -> list[Viewer]:
    """Returns the other viewers. Looking changes nothing, so this takes no lock and leaves no event."""
    access.require_team(actor)
    now = timezone.now()
    Viewer.objects.filter(seen_at__lt=now - STILL_VIEWING).delete()
    Viewer.objects.bulk_create(
        [Viewer(ticket=ticket, user=actor, is_writing=is_writing, seen_at=now)],
        update_conflicts=True,
        unique_fields=["ticket", "user"],
        update_fields=["is_writing", "seen_at"],
    )
    return list(ticket.viewers.exclude(user=actor).select_related("user").order_by("user"))


def _clean(name: str) -> str:
    return limits.clean_text(" ".join(name.lower().split()), name="tag", limit=TAG_CHARACTERS)


@receiver(left_team)
def _return_tickets_to_the_queue(user: User, actor: User | None, **kwargs: Any) -> None:
    """A finished ticket keeps their name, until it is reopened."""
    for ticket in user.assigned_tickets.filter(status__in=UNFINISHED).order_by("id"):
        lock(ticket)
        unassign_leaver(ticket, actor=actor)
