"""Finds the tickets that a problem may already be in, among those that a customer may be told of."""

from dataclasses import dataclass

from support.models import Product, User
from tickets.models import Ticket


@dataclass(frozen=True)
class Duplicate:
    ticket_id: int
    title: str  # the customer's own subject, or a known issue's public title
    is_own: bool
    score: float
    is_likely: bool  # close enough to put to the customer


def find_duplicates(*, product: Product, customer: User, text: str, limit: int = 5) -> list[Duplicate]:
    raise NotImplementedError


def link(*, customer: User, ticket_id: int, text: str) -> Ticket:
    """Adds the text to the customer's own ticket, or has them follow the known issue. May raise Refused."""
    raise NotImplementedError
