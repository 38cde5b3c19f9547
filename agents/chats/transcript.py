from collections.abc import Iterable

from agents.diagnosis.schema import Said
from agents.models import Chat, ChatStep
from agents.models.chats import SPOKEN
from tickets.models import Party, Ticket


def transcript(steps: Iterable[ChatStep]) -> list[Said]:
    return [
        Said(Party.CUSTOMER if step.kind == ChatStep.Kind.CUSTOMER else Party.AI, step.text, is_new=False)
        for step in steps
        if step.kind in SPOKEN
    ]


def before_filing(ticket: Ticket) -> list[Said]:
    """The chat that this ticket was filed from, if it was."""
    return transcript(ChatStep.objects.filter(chat__ticket=ticket, chat__outcome=Chat.Outcome.FILED))
