"""A dismissal is an event on each of a gap's tickets, so a new ticket of the same kind shows again."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Exists, OuterRef

from agents.insights.gaps.report import lacking_knowledge
from support.models import User
from tickets import access
from tickets.models import Event, Party, Ticket

Kind = Event.Kind


@transaction.atomic
def set_dismissed(*, ticket_ids: Sequence[int], dismissed: bool, actor: User, seen: int) -> int:
    """Returns how many changed. `seen` is the id of their newest event when the page was made.

    A ticket that was dismissed, restored or handed off again since then is left as it is.
    """
    access.require_admin(actor)
    list(Ticket.objects.select_for_update(no_key=True).filter(pk__in=ticket_ids).order_by("pk").values("pk"))
    overtaking = [Kind.GAP_DISMISSED, Kind.GAP_RESTORED, Kind.HANDED_OFF]
    missed = Event.objects.filter(ticket=OuterRef("pk"), kind__in=overtaking, pk__gt=seen)
    changed = lacking_knowledge(actor).filter(~Exists(missed), pk__in=ticket_ids, is_dismissed=not dismissed)
    kind = Kind.GAP_DISMISSED if dismissed else Kind.GAP_RESTORED
    events = Event.objects.bulk_create(
        Event(ticket_id=pk, kind=kind, actor=actor, actor_role=Party.STAFF)
        for pk in changed.values_list("pk", flat=True)
    )
    return len(events)
