from datetime import timedelta

from django.db.models import Sum
from django.utils import timezone

from agents.models import Chat, ModelCall, Session
from agents.runner.standing import Standing
from policies.models import AskSettings, Budget


def spent_cap(session: Session, standing: Standing, budget: Budget) -> str | None:
    """The cap that forbids another model call, in words for staff."""
    is_chat = not (session.ticket_id or session.is_trial or session.writes_article)
    if is_chat and (cap := spent_daily_cap(session.chat)):
        return cap
    if standing.calls_used >= budget.model_calls:
        return f"The session has used its {budget.model_calls} model calls."
    tokens = AskSettings.current().tokens if is_chat else budget.tokens
    if standing.tokens_used >= tokens:
        return f"The session has used its {tokens:,} tokens."
    if budget.daily_tokens is not None and tokens_today() >= budget.daily_tokens:
        return f"The installation has used its {budget.daily_tokens:,} tokens a day."
    return None


def tokens_today() -> int:
    today = ModelCall.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
    return today.aggregate(tokens=Sum("budget_tokens", default=0))["tokens"]


def spent_daily_cap(chat: Chat) -> str | None:
    """Counted at the chat's start, so one that began past the cap stays past it."""
    caps = AskSettings.current()
    limit, what = (caps.daily_chats, "chats") if chat.is_conversation else (caps.daily_answers, "answers")
    earlier = Chat.objects.filter(
        customer=chat.customer_id,
        is_conversation=chat.is_conversation,
        pk__lt=chat.pk,
        session__started_at__gt=chat.session.started_at - timedelta(days=1),
    )
    return f"This customer has had {limit} {what} in 24 hours." if earlier.count() >= limit else None
