"""What was said, in a ticket or a chat, as a reasoner is shown it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from agents.models import Chat, ChatStep
from agents.models.chats import SPOKEN
from tickets.models import Message, Party, Ticket

MOST_MESSAGES = 24


@dataclass(frozen=True)
class PromptMessage:
    author: str
    text: str
    is_new: bool = False
    is_press: bool = False  # The text is a chat button's, and not the customer's own.
    is_advice: bool = False  # The AI offered it as a fix.
    at: datetime | None = None
    reworded: str = field(default="", compare=False)  # It is the text with our notices in English.

    @property
    def for_matching(self) -> str:
        """Code that compares words reads this, so that a notice counts the same in every language."""
        return self.reworded or self.text

    @classmethod
    def of(cls, message: Message, *, is_new: bool = False) -> "PromptMessage":
        return cls(
            message.author_role,
            message.body,
            is_new,
            is_advice=message.offers_solution,
            at=message.created_at,
            reworded=message.body_in("en") if message.parts else "",
        )


def without_middle(
    conversation: list[PromptMessage], *, opening_at: int = 0
) -> tuple[list[PromptMessage], list[PromptMessage]]:
    """Returns the messages shown in full (up to the opening one, and the latest), and those between."""
    start = opening_at + 1
    end = max(start, len(conversation) - (MOST_MESSAGES - 1))
    return conversation[:start] + conversation[end:], conversation[start:end]


def transcript(steps: Iterable[ChatStep]) -> list[PromptMessage]:
    return [
        PromptMessage(
            Party.CUSTOMER if step.kind == ChatStep.Kind.CUSTOMER else Party.AI,
            step.text,
            is_press=step.kind == ChatStep.Kind.CUSTOMER and not step.was_typed,
            is_advice=step.kind == ChatStep.Kind.SOLUTION,
            at=step.created_at,
            reworded=step.text_in("en") if step.parts else "",
        )
        for step in steps
        if step.kind in SPOKEN
    ]


def steps_before(ticket: Ticket) -> list[ChatStep]:
    """Returns what was said in the chat that the ticket was opened from, if there was one."""
    return list(ChatStep.objects.filter(chat__in=Chat.objects.led_to(ticket), kind__in=SPOKEN))
