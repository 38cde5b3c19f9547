"""Who may see what. Pages and API ask here, and whatever is not visible is a 404."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import Any, NamedTuple

from django.contrib.auth.decorators import login_required
from django.db.models import F, OuterRef, Q, QuerySet
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from support.errors import Forbidden
from support.models import Product, SignedInRequest, User
from support.prepared import prepared, with_related
from tickets import extensions
from tickets.models import (
    KNOWN_ISSUES,
    Attachment,
    Event,
    Follower,
    IncomingMail,
    IssueOffer,
    Message,
    OutgoingMail,
    Ticket,
)

SHOWN_WITH_A_TICKET = ("product", "category", "requester", "assignee")
View = Callable[..., HttpResponseBase]


class Principal(NamedTuple):
    """All that the rules may read of a user. A prepared query has no User, so it passes this."""

    pk: int
    on_team: bool
    product_scope: int | None = None


ANY_CUSTOMER, ANY_STAFF = Principal(0, on_team=False), Principal(0, on_team=True)


def ticket_filter(user: User | Principal) -> Q:
    """The one rule of who may see a ticket."""
    return Q() if user.on_team else Q(requester=user.pk) & product_filter(user)


def product_filter(user: User | Principal, path: str = "product") -> Q:
    """A widget shows one product's rows, because whoever holds its secret can sign for any customer."""
    return Q(**{path: user.product_scope}) if user.product_scope else Q()


def visible_products(user: User) -> QuerySet[Product]:
    return Product.objects.filter(product_filter(user, "pk"))


def note_filter(user: User | Principal) -> Q:
    """The one rule of who may see a note. It also filters search entries, which would give its words away."""
    return Q() if user.on_team else Q(internal=False)


def visible_tickets(user: User | Principal) -> QuerySet[Ticket]:
    return Ticket.objects.filter(ticket_filter(user)).select_related(*SHOWN_WITH_A_TICKET)


def own_tickets(user: User | Principal) -> QuerySet[Ticket]:
    """What the user sees as a customer, even if they are staff."""
    return visible_tickets(user).filter(requester=user.pk)


def on_visible_tickets(user: User | Principal, path: str = "ticket") -> Q:
    """A filter for rows that reach their ticket by `path`.

    A row with no ticket, such as a digest, may quote any. Only a user who sees every ticket sees it.
    """
    return Q(**{f"{path}__in": visible_tickets(user)}) if ticket_filter(user) else Q()


def visible_messages(user: User | Principal) -> QuerySet[Message]:
    return Message.objects.filter(on_visible_tickets(user), note_filter(user))


def visible_incoming_mail(user: User | Principal) -> QuerySet[IncomingMail]:
    return IncomingMail.objects.filter(on_visible_tickets(user))


def visible_outgoing_mail(user: User | Principal) -> QuerySet[OutgoingMail]:
    return OutgoingMail.objects.filter(on_visible_tickets(user, "message__ticket"))


def public_messages(ticket: Ticket | int | OuterRef) -> QuerySet[Message]:
    """The portal, a mail or a prompt may draw on these messages and no others."""
    return Message.objects.filter(note_filter(ANY_CUSTOMER), ticket=ticket)


def public_messages_of(tickets: Sequence[Ticket]) -> QuerySet[Message]:
    return Message.objects.filter(note_filter(ANY_CUSTOMER), ticket__in=tickets)


def own_follows(user: User) -> QuerySet[Follower]:
    return Follower.objects.filter(product_filter(user, "issue__product"), customer=user)


def receipts(stranger: User) -> list[dict[str, Any]]:
    """Lists the tickets that they left, newest first. None says what has become of its ticket."""
    left = Event.objects.filter(kind=Event.Kind.ADDRESS_LEFT, ticket__left_by=stranger).order_by("-id")
    rows = left.values_list("ticket", "ticket__subject", "detail", "created_at", "ticket__language")
    return [dict(zip(("id", "subject", "email", "sent_at", "language"), row, strict=True)) for row in rows]


def followed_issues(user: User) -> list[dict[str, Any]]:
    """Lists unfinished issues, newest first, as dicts, so that no page can reach the ticket behind one."""
    followed = own_follows(user).filter(news="").values("issue")
    issues = Ticket.objects.filter(pk__in=followed).order_by("-id")
    rows = issues.values("id", title=F("public_title"), product_name=F("product__name"))
    return [dict(row) for row in rows]


def get_followed_issue(user: User, issue_id: int) -> dict[str, Any]:
    """What is public of an issue that the user follows, or followed until it ended."""
    follower = own_follows(user).filter(issue=issue_id).select_related("issue__product").last()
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
    ticket = _visible_ticket.first(ticket_id, user.pk, on_team=user.on_team, scope=user.product_scope)
    if ticket is None:
        raise Http404("No Ticket matches the given query.")
    return ticket


@prepared
def _visible_ticket(ticket_id: int, user_id: int, *, on_team: bool, scope: int | None) -> QuerySet[Ticket]:
    tickets = visible_tickets(Principal(user_id, on_team, scope)).filter(pk=ticket_id)
    return with_related(tickets, *SHOWN_WITH_A_TICKET, "offer")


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
        raise Forbidden(_("Only staff may do this."))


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
