"""Chooses the tickets that a problem is compared with, which depends on who will see the matches."""

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.db.models.functions import Left

from agents.duplicates.ranking import CHARACTERS_READ, Report, rank
from support import limits
from support.errors import Conflict
from support.models import Product, User
from tickets import access
from tickets import actions as desk
from tickets.actions.following import NO_LONGER_KNOWN
from tickets.models import KNOWN_ISSUES, STRANGERS_WORDS, UNFINISHED, Channel, Message, Party, Ticket

MOST_COMPARED = 200


def find_duplicates(*, product: Product, customer: User, text: str) -> list[Report]:
    """Searches the customer's own unfinished tickets and the product's known issues."""
    # Adding to a ticket confirms it, which must not happen to a stranger's that the customer has not read.
    unfinished = access.own_tickets(customer).filter(~STRANGERS_WORDS, product=product, status__in=UNFINISHED)
    own = in_full(unfinished, is_own=True)
    issues = by_public_title(known_issues(product.pk).exclude(requester=customer))
    return rank(text, own + issues)


def likely_for_staff(ticket: Ticket) -> list[Report]:
    """Searches the product's newest unfinished tickets, whoever wrote them, and all its known issues."""
    others = ticket.product.tickets.filter(status__in=UNFINISHED).exclude(pk=ticket.pk)
    reports = dict.fromkeys(in_full(others) + in_full(others.filter(KNOWN_ISSUES)))
    return [report for report in rank(problem_of(ticket), list(reports)) if report.is_likely]


@transaction.atomic
def link(*, customer: User, ticket_id: int, text: str, language: str = "") -> Ticket:
    """Adds the text to the customer's own ticket, or has them follow the known issue. May raise Refused."""
    ticket = Ticket.objects.filter(pk=ticket_id).first()
    if ticket is None:
        raise Conflict(NO_LONGER_KNOWN)
    if ticket.requester_id != customer.pk:
        desk.follow(issue=ticket, actor=customer, language=language)
        return ticket
    desk.lock(ticket)
    if ticket.is_finished:
        raise Conflict(f"Your ticket #{ticket.pk} has since been {ticket.status}.")
    # A chat's messages, joined, can pass the limit that each of them kept to.
    for start in range(0, len(text), limits.MESSAGE_CHARACTERS):
        if body := text[start : start + limits.MESSAGE_CHARACTERS].strip():
            desk.write_as_customer(ticket=ticket, actor=customer, body=body, channel=Channel.PORTAL)
    return ticket


def known_issues(product_id: int) -> QuerySet[Ticket]:
    return Ticket.objects.filter(KNOWN_ISSUES, product=product_id)


def by_public_title(issues: QuerySet[Ticket]) -> list[Report]:
    """Reads only the public title, so a customer cannot probe an issue's text by watching what matches."""
    return [Report(*row) for row in issues.order_by("-id").values_list("id", "public_title")[:MOST_COMPARED]]


def in_full(tickets: QuerySet[Ticket], *, is_own: bool = False) -> list[Report]:
    written = Message.objects.filter(ticket=OuterRef("pk"), author_role=Party.CUSTOMER)
    opening = Subquery(written.values_list(Left("body", CHARACTERS_READ))[:1])
    rows = tickets.order_by("-id").values_list("id", "subject", opening)
    return [Report(pk, subject, body, is_own) for pk, subject, body in rows[:MOST_COMPARED]]


def problem_of(ticket: Ticket) -> str:
    [report] = in_full(Ticket.objects.filter(pk=ticket.pk))
    return f"{report.title}\n{report.body}"
