"""A queue's rows as plain text. A template is slow to call a model's methods, fifty times over."""

from typing import Any

from django.db.models import F, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, NullIf
from django.urls import reverse
from django.utils import timezone

from support.models import SignedInRequest
from support.prepared import prepared
from support.templatetags.text import age
from tickets import access, pages
from tickets.models import HandoffReason, Party, Priority, Status, Ticket
from tickets.queues import QUEUES, Listing, for_the_desk

_PRIORITIES, _REASONS = dict(Priority.choices), dict(HandoffReason.choices)


def page_of(listing: Listing, request: SignedInRequest) -> pages.Page:
    """Only the team may call this. Every open desk polls a queue's first page, so that query is prepared."""
    if listing.key and not (listing.is_filtered or "page" in request.GET):
        return pages.Page.of(1, _first_page(request.user.pk, key=listing.key))
    return pages.page_of(_with_names(listing.tickets), request)


@prepared
def _first_page(viewer_id: int, *, key: str) -> QuerySet[Ticket]:
    visible = access.visible_tickets(access.Principal(viewer_id, on_team=True))
    return _with_names(QUEUES[key].of(visible, viewer_id))[: pages.PAGE_SIZE + 1]


def _with_names(tickets: QuerySet[Ticket]) -> QuerySet[Ticket]:
    """Adds the names that `as_text` needs, without building each ticket's product and people."""
    return for_the_desk(tickets.select_related(None)).annotate(
        product_name=F("product__name"), requester_name=_name("requester"), assignee_name=_name("assignee")
    )


def as_text(tickets: list[Ticket]) -> list[dict[str, Any]]:
    before, _, after = reverse("desk:ticket", args=[0]).rpartition("0")
    zone = timezone.get_current_timezone()
    return [
        {
            "id": str(ticket.pk),
            "url": f"{before}{ticket.pk}{after}",
            "seen": str(added["seen"]),
            "tick": "" if ticket.is_finished else f"{ticket.pk}:{added['seen']}",
            "subject": ticket.subject,
            "requester": added["requester_name"],
            "is_known_issue": ticket.is_known_issue,
            "tags": added["tag_names"],
            "level": str(ticket.priority),
            "priority": _PRIORITIES[ticket.priority],
            **badge(ticket),
            "reason": "" if ticket.is_finished else _REASONS.get(ticket.handoff_reason, ""),
            "product": added["product_name"],
            "assignee": added["assignee_name"],
            "opened": ticket.created_at.astimezone(zone).isoformat(),
            "age": age(ticket.created_at),
        }
        for ticket, added in zip(tickets, map(vars, tickets), strict=True)
    ]


def badge(ticket: Ticket) -> dict[str, str]:
    if ticket.status == Status.RESOLVED:
        by = "AI, proven" if ticket.resolved_by == Party.AI else ticket.resolved_by
        return {"tone": "success", "status": f"Resolved by {by}"}
    if ticket.is_spam:
        return {"tone": "warning", "status": "Spam"}
    if ticket.status == Status.CLOSED:
        return {"tone": "plain", "status": "Closed"}
    if ticket.awaits_approval:
        return {"tone": "warning", "status": "Needs approval"}
    if ticket.is_with_ai:
        return {"tone": "ai", "status": "AI working" if ticket.ai_is_working else "AI replied"}
    return {"tone": "info" if ticket.status == Status.OPEN else "plain", "status": ticket.status.capitalize()}


def _name(person: str) -> Coalesce:
    return Coalesce(NullIf(f"{person}__name", Value("")), f"{person}__email", output_field=TextField())
