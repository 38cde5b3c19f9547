"""What was said, in a ticket or a chat, as a reasoner is shown it."""

from dataclasses import dataclass
from typing import TypeVar

Entry = TypeVar("Entry")

MOST_MESSAGES = 24
TELL_ME_MORE = "Could you tell me more? What were you trying to do, and what happened instead?"


@dataclass(frozen=True)
class Said:
    author: str
    text: str
    is_new: bool
    is_press: bool = False  # a chat button's words, not the customer's own


def first_and_latest(messages: list[Entry]) -> list[Entry]:
    """A long conversation loses its middle."""
    return messages[:1] + messages[1:][-(MOST_MESSAGES - 1) :]
