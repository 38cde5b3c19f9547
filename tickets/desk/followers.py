from dataclasses import dataclass

from tickets.models import Ticket


@dataclass(frozen=True)
class Following:
    customers: int
    tickets: list[tuple[int, str]]  # the id and subject of each linked one


def of(issue: Ticket) -> Following:
    """Those who have yet to hear how it ends."""
    waiting = issue.followers.filter(news="").order_by("id")
    rows = list(waiting.values_list("customer", "ticket", "ticket__subject"))
    return Following(len({row[0] for row in rows}), [(pk, subject) for _, pk, subject in rows if pk])
