"""What a scenario says, and the words that it may use."""

from dataclasses import dataclass
from typing import Any

TICKET, HELPDESK = "ticket", "helpdesk"
WAITING = "waiting"

MOVES = {
    TICKET: ("write", "press", "accept", "decline", "person", "approve", "reject"),
    HELPDESK: ("write", "accept", "decline", "confirm", "abort"),
}
MOVES_WITH_TEXT = ("write", "press")
OUTCOMES = {
    TICKET: ("resolved", "escalated", "cancelled", WAITING),
    HELPDESK: ("resolved_by_agent", "linked", "filed", "aborted", WAITING),
}


@dataclass(frozen=True)
class Move:
    name: str
    text: str = ""


@dataclass(frozen=True)
class Action:
    """Such as `step icon`. `content` is the message, query or arguments, which tell a repeat from a retry."""

    name: str
    detail: str = ""
    content: str = ""

    def __str__(self) -> str:
        return f"{self.name} {self.detail}".strip()

    def is_met_by(self, taken: "Action") -> bool:
        return self.name == taken.name and self.detail in ("", taken.detail)


@dataclass(frozen=True)
class Scenario:
    line: int | None
    name: str
    agent: str
    opening: str
    known_issues: list[str]
    open_tickets: list[str]
    tools: dict[str, list[Any]]
    moves: list[Move]
    actions: list[Action]
    outcome: str
