"""What a scenario says, and the words that it may use."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, SkipValidation

from support.rows import as_texts
from support.schemas import Schema, Text, message, one_of, read_with
from tickets.actions.staff import PUBLIC_TITLE_CHARACTERS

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


def _required(name: str) -> Any:
    needs = "A scenario needs name, agent, opening, outcome."
    return Field(min_length=1, description=f"“{name}” is missing. {needs}")


Title = Annotated[str, message("text", PUBLIC_TITLE_CHARACTERS)]


class Scenario(Schema):
    name: Text = _required("name")
    agent: Annotated[str, one_of(MOVES)] = _required("agent")
    opening: Text = _required("opening")
    outcome: Text = _required("outcome")
    known_issues: Annotated[list[Title], read_with(as_texts)] = []
    open_tickets: Annotated[list[Annotated[str, message("text")]], read_with(as_texts)] = []
    # `read_scenarios` fills these in, since what they may hold depends on the agent and the product.
    tools: SkipValidation[dict[str, list[Any]]] = {}
    moves: SkipValidation[list[Move]] = []
    actions: SkipValidation[list[Action]] = []
    line: int | None = Field(None, exclude=True)
