"""Who may see what. Pages and API ask here, and whatever is not visible is a 404."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any

from django.contrib.auth.decorators import login_required
from django.db.models import F, OuterRef, QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404

from support.errors import Forbidden
from support.models import SignedInRequest, User
from support.prepared import prepared
from tickets import extensions
from tickets.models import KNOWN_ISSUES, Attachment, Follower, IssueOffer, Message, SearchEntry, Ticket

SHOWN_WITH_A_TICKET = ("product", "category", "requester", "assignee")
View = Callable[..., HttpResponseBase]


def visible_tickets(user: User) -> QuerySet[Ticket]:
    tickets = Ticket.objects.select_related(*SHOWN_WITH_A_TICKET)
    return tickets if user.on_team else tickets.filter(requester=user)


def own_tickets(user: User) -> QuerySet[Ticket]:
    """What the user sees as a customer, even if they are staff."""
    return visible_tickets(user).filter(requester=user)


def visible_messages(user: User) -> QuerySet[Message]:
    if user.on_team:
        return Message.objects.all()
    return Message.objects.filter(ticket__requester=user, internal=False)


def searchable_entries(user: User) -> QuerySet[SearchEntry]:
    """To narrow down tickets that the user may see. A match on a note would give its words away."""
    return SearchEntry.objects.all() if user.on_team else SearchEntry.objects.filter(internal=False)


def public_messages(ticket: Ticket | int | OuterRef) -> QuerySet[Message]:
    """All that the portal, a mail or a prompt may draw on."""
    return Message.objects.filter(ticket=ticket, internal=False)


def public_messages_of(tickets: Sequence[Ticket]) -> QuerySet[Message]:
    return Message.objects.filter(ticket__in=tickets, internal=False)


def followed_issues(user: User) -> list[dict[str, Any]]:
    """Those still unfinished, newest first. Plain values, so that no page can reach the ticket behind one."""
    followed = Follower.objects.filter(customer=user, news="").values("issue")
    issues = Ticket.objects.filter(pk__in=followed).order_by("-id")
    rows = issues.values("id", title=F("public_title"), product_name=F("product__name"))
    return [dict(row) for row in rows]


def get_followed_issue(user: User, issue_id: int) -> dict[str, Any]:
    """What is public of an issue that the user follows, or followed until it ended."""
    follower = Follower.objects.filter(customer=user, issue=issue_id).select_related("issue__product").last()
    if follower is None:
        raise Http404("You follow no such issue.")
    return {
        "id": issue_id,
        "title": follower.title if follower.news else follower.issue.public_title,
        "product_name": follower.issue.product.name,
        "opened_at": follower.issue.created_at,
        "news": follower.news,
    }


def offered_issue(ticket: Ticket) -> dict[str, Any] | None:
    """The id and title of the known issue that the ticket's customer has yet to accept or decline."""
    if ticket.is_finished or ticket.public_title or not hasattr(ticket, "offer"):
        return None
    offered = IssueOffer.objects.filter(ticket=ticket).values("issue")
    issue = Ticket.objects.filter(KNOWN_ISSUES, pk__in=offered).first()
    return {"id": issue.pk, "title": issue.public_title} if issue else None


def get_ticket(user: User, ticket_id: int) -> Ticket:
    ticket = _ticket.first(ticket_id)
    if ticket is None or not (user.on_team or ticket.requester_id == user.pk):
        raise Http404("No Ticket matches the given query.")
    return ticket


@prepared
def _ticket(ticket_id: int) -> QuerySet[Ticket]:
    return Ticket.objects.filter(pk=ticket_id).select_related(*SHOWN_WITH_A_TICKET, "offer")


def get_own_ticket(user: User, ticket_id: int) -> Ticket:
    """In the portal everyone is a customer, staff too."""
    tickets = own_tickets(user).select_related("offer", "rating").annotate(**extensions.annotations())
    return get_object_or_404(tickets, pk=ticket_id)


def get_attachment(user: User, attachment_id: int) -> Attachment:
    return get_object_or_404(Attachment, pk=attachment_id, message__in=visible_messages(user))


def may_approve_on(user: User, ticket: Ticket) -> bool:
    """An approval is a second person's decision, so nobody gives one on their own ticket."""
    return user.may_approve and ticket.requester_id != user.pk


def require_team(user: User) -> None:
    if not user.on_team:
        raise Forbidden("Only staff may do this.")


def require_admin(user: User) -> None:
    if not user.is_admin:
        raise Forbidden("Only admins may do this.")


def require_requester(user: User, ticket: Ticket) -> None:
    if ticket.requester_id != user.pk:
        raise Forbidden("Only the ticket's customer may do this.")


def team_only(view: View) -> View:
    @login_required
    @wraps(view)
    def guarded(request: SignedInRequest, **kwargs: Any) -> HttpResponseBase:
        if not request.user.on_team:
            raise Http404
        return view(request, **kwargs)

    return guarded
