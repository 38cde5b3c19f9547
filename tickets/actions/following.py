"""Customers follow a known issue, with a ticket of their own or without, and hear how it ends."""

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext_lazy

from support.celery import wake
from support.errors import Conflict, Forbidden
from support.models import User
from tickets import access, notices, signals
from tickets.actions.automatic import post_notice
from tickets.actions.core import change, check_write_rate, lock
from tickets.models import (
    Channel,
    Event,
    Follower,
    Handler,
    HandoffReason,
    IssueOffer,
    OutgoingMail,
    Party,
    Status,
    Ticket,
)

NO_LONGER_KNOWN = gettext_lazy("That issue has since been resolved or withdrawn.")
NO_LONGER_OFFERED = gettext_lazy("That question is no longer waiting for an answer.")
# A ticket that began with staff for one of these reasons gets no mail before theirs.
NOT_MAILED = (HandoffReason.MAIL_LOOP, HandoffReason.STRANGER_LIMIT, HandoffReason.BARRED_ADDRESS)


@transaction.atomic
def follow(*, issue: Ticket, actor: User, language: str = "") -> None:
    """Following leaves no event, because the issue's timeline belongs to another customer's ticket."""
    if actor.is_stranger:
        raise Forbidden("A stranger has no address to follow an issue with.")
    lock(issue)
    if not issue.is_known_issue:
        raise Conflict(NO_LONGER_KNOWN)
    if not issue.followers.filter(customer=actor, news="").exists():
        issue.followers.create(customer=actor, language=language)


@transaction.atomic
def unfollow(*, issue_id: int, actor: User) -> None:
    """A linked ticket that was waiting on the issue goes to staff. A second press does nothing."""
    following = access.own_follows(actor).filter(issue=issue_id, news="")
    if not following.exists():
        return
    check_write_rate(actor)
    tickets = list(
        Ticket.objects.filter(Q(pk=issue_id) | Q(pk__in=following.values("ticket"))).order_by("id")
    )
    for ticket in tickets:
        lock(ticket)
    for ticket in tickets:
        # Asked again under the locks: the issue may just have ended, and then its news is on the way.
        was_linked, _ = following.filter(ticket=ticket).delete()
        if was_linked and not ticket.is_finished:
            _unlink(ticket, issue_id, HandoffReason.ISSUE_UNFOLLOWED, customer=actor)
    following.filter(ticket=None).delete()


@transaction.atomic
def offer_issue(*, ticket: Ticket, issue_id: int) -> None:
    """The portal shows the offer. Someone who wrote by mail is not looking at it, so they are told."""
    lock(ticket)
    is_first = IssueOffer.objects.filter(ticket=ticket, issue=None).update(issue=issue_id)
    by_mail = ticket.channel == Channel.MAIL or ticket.is_strangers_word
    if (
        is_first
        and by_mail
        and ticket.handoff_reason not in NOT_MAILED
        and (issue := access.offered_issue(ticket))
    ):
        post_notice(ticket=ticket, body=notices.ISSUE_OFFERED(title=issue["title"]))


@transaction.atomic
def accept_issue(*, ticket: Ticket, actor: User, issue_id: int) -> None:
    """The AI stops, and the ticket waits on the issue rather than on a person."""
    access.require_requester(actor, ticket)
    check_write_rate(actor)
    offered = IssueOffer.objects.filter(ticket=ticket).values("issue")
    issue = Ticket.objects.filter(pk=issue_id, pk__in=offered).first()
    if issue is None:
        raise Conflict(NO_LONGER_OFFERED)
    for each in sorted([ticket, issue], key=lambda each: each.pk):
        lock(each)
    if not issue.is_known_issue:
        raise Conflict(NO_LONGER_KNOWN)
    _take_offer(ticket, issue_id)
    wait_on_issue(ticket=ticket, issue=issue, actor=actor)


def wait_on_issue(*, ticket: Ticket, issue: Ticket, actor: User) -> None:
    """The caller has locked both tickets."""
    customer = None if actor.is_stranger else actor
    if not issue.followers.filter(customer=ticket.requester, news="", ticket=None).update(ticket=ticket):
        issue.followers.create(customer=ticket.requester, ticket=ticket)
    signals.ended.send(Ticket, ticket=ticket, actor=customer)
    change(
        ticket,
        Event.Kind.LINKED,
        actor=customer,
        role=Party.CUSTOMER,
        detail=f"#{issue.pk}",
        status=Status.WAITING,
        awaits_customer=False,
        handler=Handler.HUMAN,
        handoff_reason=HandoffReason.KNOWN_ISSUE,
    )
    post_notice(ticket=ticket, body=notices.ISSUE_LINKED(title=issue.public_title))


@transaction.atomic
def decline_issue(*, ticket: Ticket, actor: User, issue_id: int) -> None:
    access.require_requester(actor, ticket)
    check_write_rate(actor)
    lock(ticket)
    _take_offer(ticket, issue_id)
    change(ticket, Event.Kind.LINK_DECLINED, actor=actor, role=Party.CUSTOMER, detail=f"#{issue_id}")


def tell_followers(*, issues: list[Ticket] | None = None) -> None:
    """Tells each follower in a transaction of their own, so that no two tickets are ever locked at once."""
    due = Follower.objects.filter(is_due=True)
    if issues is not None:
        due = due.filter(issue__in=issues)
    for follower in list(due.select_related("ticket").order_by("id")):
        with transaction.atomic():
            if follower.ticket:
                lock(follower.ticket)
            # Of the workers that read this row, one gets it.
            if due.filter(pk=follower.pk).update(is_due=False):
                _tell(follower)


def _take_offer(ticket: Ticket, issue_id: int) -> None:
    offered = access.offered_issue(ticket)
    if not offered or offered["id"] != issue_id:
        raise Conflict(NO_LONGER_OFFERED)
    IssueOffer.objects.filter(ticket=ticket).delete()


def _tell(follower: Follower) -> None:
    ticket = follower.ticket
    if ticket and ticket.is_spam:
        return
    if ticket is None or ticket.is_finished:
        OutgoingMail.objects.create(follower=follower, recipient_id=follower.customer_id)
        wake("tickets.send_due_mail")
    elif follower.news == Follower.News.WITHDRAWN:
        post_notice(ticket=ticket, body=notices.ISSUE_WITHDRAWN())
        _unlink(ticket, follower.issue_id, HandoffReason.ISSUE_WITHDRAWN)
    else:
        _tell_issue_ended(ticket, follower)


def _unlink(ticket: Ticket, issue_id: int, reason: str, customer: User | None = None) -> None:
    """A ticket that has since gone another way, such as back to the AI, stays where it is."""
    has_moved_on = ticket.handoff_reason != HandoffReason.KNOWN_ISSUE
    change(
        ticket,
        Event.Kind.UNLINKED,
        actor=customer,
        role=Party.CUSTOMER if customer else Party.SYSTEM,
        detail=f"#{issue_id}",
        **({} if has_moved_on else {"status": Status.OPEN, "handoff_reason": reason}),
    )


def _tell_issue_ended(ticket: Ticket, follower: Follower) -> None:
    """A ticket whose customer has since written, or asked for a person, is still owed an answer.

    One that is itself a known issue is for staff to end.
    """
    news = notices.ISSUE_RESOLVED if follower.news == Follower.News.RESOLVED else notices.ISSUE_CLOSED
    post_notice(ticket=ticket, body=news(title=follower.title))
    if ticket.waits_on_issue and not ticket.is_known_issue:
        change(
            ticket,
            Event.Kind.RESOLVED,
            actor=None,
            role=Party.STAFF,
            detail=f"with the known issue #{follower.issue_id}",
            status=Status.RESOLVED,
            resolved_by=Party.STAFF,
            handoff_reason="",
        )
    elif ticket.handoff_reason == HandoffReason.KNOWN_ISSUE:
        # Otherwise staff's next reply would leave it waiting on an issue that is over.
        _unlink(ticket, follower.issue_id, "")
