"""What a session works on: a ticket, a chat, a trial or an article. The runner sees only its Subject."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from django.db.models.expressions import BaseExpression

from agents.models import Session, Status
from policies.models import Budget
from tickets.models import HandoffReason, Ticket


def spent_tokens(used: int, *, limit: int) -> str | None:
    return f"The session has used its {limit:,} tokens." if used >= limit else None


def _spent_budget(session: Session, tokens_used: int, budget: Budget) -> str | None:
    return spent_tokens(tokens_used, limit=budget.tokens)


def lock_other_ticket(session: Session, ticket_id: int) -> None:
    Ticket.objects.select_for_update(no_key=True).filter(pk=ticket_id).first()


@dataclass(frozen=True, eq=False)
class Subject:
    # Ends the AI's work, given the reason and its detail. The caller has locked the session.
    give_up: Callable[[Session, HandoffReason, str], None]
    # Returns the product whose mode may stop the session.
    product_id: Callable[[Session], int | None]
    # Names the cap that forbids another model call, in words for staff, given the tokens used.
    spent_cap: Callable[[Session, int, Budget], str | None] = _spent_budget
    # Locks the rows that come before the session in the lock order. It may raise ObjectDoesNotExist.
    lock: Callable[[Session], None] = lambda session: None
    # Does the same for a step that writes to a ticket which is not the session's own.
    lock_other_ticket: Callable[[Session, int], None] = lock_other_ticket
    # Says whether a turn that has lost too many workers gets one more.
    is_worth_another_try: Callable[[Session], bool] = lambda session: False
    # Expressions on Session, which the agent reads as `turn.state.NAME` at no extra query.
    annotations: Mapping[str, BaseExpression] = field(default_factory=dict)


def _cancel(session: Session, reason: HandoffReason, detail: str) -> None:
    session.move_to(Status.CANCELLED)
    session.save()


UNKNOWN = Subject(give_up=_cancel, product_id=lambda session: None)
