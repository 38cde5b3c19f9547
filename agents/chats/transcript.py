from django.db.models import QuerySet

from agents.models import Chat, ChatStep


def shown_steps(chat: Chat, *, after: int = 0) -> QuerySet[ChatStep]:
    """The customer never sees tools' results, and sees notices only in a conversation."""
    hidden = [ChatStep.Kind.RESULT] if chat.is_conversation else [ChatStep.Kind.RESULT, ChatStep.Kind.NOTICE]
    return chat.steps.filter(pk__gt=after).exclude(kind__in=hidden).defer("data")
