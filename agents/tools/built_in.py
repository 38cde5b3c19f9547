"""The four tools that every product has. Each gives only what this ticket's customer may see."""

from collections.abc import Callable
from typing import Any

from knowledge.retrieval import retrieve
from tickets import access
from tickets.models import KNOWN_ISSUES, STRANGERS_WORDS, Ticket

MOST_ROWS = 10


def ticket_status(ticket: Ticket, arguments: dict[str, Any]) -> dict[str, Any]:
    customer = access.Principal(ticket.requester_id, on_team=False)
    own = access.own_tickets(customer).filter(~STRANGERS_WORDS, product=ticket.product_id).order_by("-id")
    if "ticket_id" in arguments:
        own = own.filter(pk=int(arguments["ticket_id"]))
    tickets = [
        {"id": each.pk, "subject": each.subject, "status": each.status, "opened": _opened(each)}
        for each in own[:MOST_ROWS]
    ]
    return {"tickets": tickets}


def known_issues(ticket: Ticket, arguments: dict[str, Any]) -> dict[str, Any]:
    issues = Ticket.objects.filter(KNOWN_ISSUES, product=ticket.product_id).order_by("-id")[:MOST_ROWS]
    return {"known_issues": [{"title": each.public_title, "since": _opened(each)} for each in issues]}


def _opened(ticket: Ticket) -> str:
    return f"{ticket.created_at:%Y-%m-%d}"


def search_knowledge(ticket: Ticket, arguments: dict[str, Any]) -> dict[str, Any]:
    """The articles themselves join the next prompt's passages, where they can be cited."""
    hits = retrieve(product=ticket.product, query=arguments["query"], language=ticket.language, limit=3)
    return {"articles": [{"key": hit.key, "title": hit.title} for hit in hits]}


def escalate(ticket: Ticket, arguments: dict[str, Any]) -> dict[str, Any]:
    """The agent hands the ticket off when it takes this result."""
    return {"reason": arguments.get("reason", "")}


HANDLERS: dict[str, Callable[[Ticket, dict[str, Any]], dict[str, Any]]] = {
    handler.__name__: handler for handler in (ticket_status, known_issues, search_knowledge, escalate)
}
