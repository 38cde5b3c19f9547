"""The caps on model calls and tokens."""

from datetime import timedelta

from django.db.models import Sum
from django.utils import timezone

from agents.models import ModelCall, Session
from agents.runner.turn_state import TurnState
from agents.subjects import Subject
from policies.models import Budget


def spent_cap(session: Session, subject: Subject, state: TurnState, budget: Budget) -> str | None:
    """Names the cap that forbids another model call, in words for staff."""
    if state.calls_used >= budget.model_calls:
        return f"The session has used its {budget.model_calls} model calls."
    if cap := subject.spent_cap(session, state.tokens_used, budget):
        return cap
    if budget.daily_tokens is not None and tokens_today() >= budget.daily_tokens:
        return f"The installation has used its {budget.daily_tokens:,} tokens a day."
    return None


def tokens_today() -> int:
    today = ModelCall.objects.filter(created_at__gt=timezone.now() - timedelta(days=1))
    return today.aggregate(tokens=Sum("budget_tokens", default=0))["tokens"]
