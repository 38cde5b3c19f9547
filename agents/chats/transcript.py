from collections.abc import Iterable

from django.db.models import QuerySet

from agents.grounding.conversation import PromptMessage
from agents.models import Chat, ChatStep
from agents.models.chats import SPOKEN
from tickets.models import Party, Ticket


def transcript(steps: Iterable[ChatStep]) -> list[PromptMessage]:
    return [
        PromptMessage(
            Party.CUSTOMER, step.text, is_new=False, is_press=not step.was_typed, at=step.created_at
        )
        if step.kind == ChatStep.Kind.CUSTOMER
        else PromptMessage(
            Party.AI,
            step.text,
            is_new=False,
            is_advice=step.kind == ChatStep.Kind.SOLUTION,
            at=step.created_at,
        )
        for step in steps
        if step.kind in SPOKEN
    ]


def shown_steps(chat: Chat, *, after: int = 0) -> QuerySet[ChatStep]:
    """Tools' results are the agent's and staff's. A single question is no chat to be told the end of."""
    hidden = [ChatStep.Kind.RESULT] if chat.is_conversation else [ChatStep.Kind.RESULT, ChatStep.Kind.NOTICE]
    return chat.steps.filter(pk__gt=after).exclude(kind__in=hidden).defer("data")


def steps_before(ticket: Ticket) -> list[ChatStep]:
    """What was said in the chat that this ticket was opened from, if it was."""
    return list(ChatStep.objects.filter(chat__in=Chat.objects.led_to(ticket), kind__in=SPOKEN))
