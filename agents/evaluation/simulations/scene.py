"""What a customer can see when it is their move, and the moves that they can make."""

import re
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from agents.reasoners.base import Schema, Text

CUSTOMER, DESK, MEANWHILE = "customer", "desk", "meanwhile"
SOLVED, PERSON = "That solved it", "Talk to a person"

TicketState = Literal["with the assistant", "with a person", "resolved", "closed"]


class CustomerMove(Schema):
    move: Literal["write", "press", "allow", "decline", "act", "leave"]
    text: Text  # It is the message, the button's label or the action's name.


@dataclass(frozen=True)
class Line:
    """One line of a transcript. The customer is not shown what happens meanwhile."""

    who: str
    text: str
    move: str = ""

    @property
    def said(self) -> str:
        return self.text if self.move in ("", "write") else f"[{f'{self.move} {self.text}'.strip()}]"


@dataclass(frozen=True)
class Scene:
    lines: list[Line]
    ticket: TicketState
    buttons: list[str]
    consent: str  # This describes the action that the desk asks leave for, if any.
    notices: list[str]
    collects: str = ""  # These are the words of a step that waits for a value, which need not be a question.

    @property
    def desk_said(self) -> str:
        return "\n\n".join(line.text for line in self.lines if line.who == DESK)

    @property
    def news(self) -> str:
        """Gives what the desk has said since the customer's last move."""
        latest = list(takewhile(lambda line: line.who == DESK, reversed(self.lines)))
        return "\n\n".join(line.text for line in reversed(latest))

    @property
    def last_move(self) -> str:
        return next(line.move for line in reversed(self.lines) if line.who == CUSTOMER)


def mentions(text: str, phrase: str) -> bool:
    """Letter case, line breaks and Markdown make no difference. A part of a number is no mention."""

    def plain(words: str) -> str:
        return " ".join(words.replace("*", "").replace("`", "").casefold().split())

    return bool(re.search(rf"(?<!\d){re.escape(plain(phrase))}(?!\d)", plain(text)))
