"""What a page may show of a chat. A step's data and the tools' results never reach a template."""

from itertools import takewhile
from typing import Any

from agents.chats.moves import Kind
from agents.chats.transcript import shown_steps
from agents.models import Chat


def shown(chat: Chat) -> dict[str, list[Any]]:
    """What was said, and while the agent works, what it has been doing since."""
    steps = list(shown_steps(chat).values("id", "kind", "text", "citations", "created_at"))
    latest = takewhile(lambda step: step["kind"] == Kind.ACTIVITY, reversed(steps))
    return {
        "said": [step for step in steps if step["kind"] != Kind.ACTIVITY],
        "activity": [step["text"] for step in latest][::-1] if chat.is_working else [],
    }
