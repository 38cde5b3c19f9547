from collections.abc import Iterable

from agents.conversation import Said
from agents.models import Chat, ChatStep
from agents.models.chats import SPOKEN
from tickets.models import Party, Ticket


def transcript(steps: Iterable[ChatStep]) -> list[Said]:
    return [
        Said(Party.CUSTOMER if step.kind == ChatStep.Kind.CUSTOMER else Party.AI, step.text, is_new=False)
        for step in steps
        if step.kind in SPOKEN
    ]


def steps_before(ticket: Ticket) -> list[ChatStep]:
    """What was said in the chat that this ticket was opened from, if it was."""
    return list(ChatStep.objects.filter(chat__in=Chat.objects.led_to(ticket), kind__in=SPOKEN))
