"""Offers a new ticket the known issue that it matches. It needs no session, so it works with the AI off."""

from typing import Any

from agents.duplicates.ranking import rank
from agents.duplicates.search import by_public_title, known_issues, problem_of
from agents.models import ChatStep
from support.backlogs import process_backlog
from support.celery import wake
from support.models import User
from tickets import access, actions
from tickets.models import IssueOffer, Ticket


def consider(ticket: Ticket) -> None:
    """A worker does the matching: opening a ticket never waits for the embedding model."""
    if known_issues(ticket.product_id).exists():
        IssueOffer.objects.create(ticket=ticket)
        wake("agents.offer_known_issues")


def match_new_tickets() -> None:
    process_backlog(IssueOffer.objects.filter(issue=None).select_related("ticket__product"), _match)


def _match(offer: IssueOffer) -> None:
    if issue_id := _likeliest_issue(offer.ticket):
        actions.offer_issue(ticket=offer.ticket, issue_id=issue_id)
    else:
        IssueOffer.objects.filter(pk=offer.pk, issue=None).delete()


def answer(*, ticket: Ticket, actor: User, issue: int, accept: bool) -> None:
    act = actions.accept_issue if accept else actions.decline_issue
    act(ticket=ticket, actor=actor, issue_id=issue)


def _likeliest_issue(ticket: Ticket) -> int | None:
    # If the ticket came from a chat, the customer has already turned down each issue that the chat offered.
    offered = ChatStep.objects.filter(chat__ticket=ticket, kind=ChatStep.Kind.LINK)
    excluded = [ticket.pk, *(step.data["ticket_id"] for step in offered)]
    issues = by_public_title(known_issues(ticket.product_id).exclude(pk__in=excluded))
    return next((each.ticket_id for each in rank(problem_of(ticket), issues) if each.is_likely), None)


def describe(ticket: Ticket) -> dict[str, Any] | None:
    issue = access.offered_issue(ticket)
    return issue and {"type": "link", "known_issue": issue}
