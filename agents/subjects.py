"""What a session works on: a ticket, a chat, a trial or an article. The runner knows it only by this."""

from collections.abc import Callable
from dataclasses import dataclass

from agents.models import Session
from policies.models import Budget
from tickets.models import HandoffReason


def spent_tokens(used: int, *, limit: int) -> str | None:
    return f"The session has used its {limit:,} tokens." if used >= limit else None


def _spent_budget(session: Session, tokens_used: int, budget: Budget) -> str | None:
    return spent_tokens(tokens_used, limit=budget.tokens)


@dataclass(frozen=True)
class Subject:
    # Ends the AI's work, given the reason and its detail. The session is locked.
    give_up: Callable[[Session, HandoffReason, str], None]
    # The product whose mode may stop the session.
    product_id: Callable[[Session], int | None]
    # Its own cap that forbids another model call, in words for staff.
    spent_cap: Callable[[Session, int, Budget], str | None] = _spent_budget
