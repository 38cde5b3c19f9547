"""A chat as the runner sees it, and its caps."""

from datetime import timedelta

from agents.chats import moves
from agents.models import Chat, Session
from agents.subjects import Subject, lock_other_ticket, spent_tokens
from policies.models import AskSettings, Budget
from support.models import User
from tickets.models import HandoffReason


def spent_daily_cap(chat: Chat) -> str | None:
    """Counts as of the chat's start, so a chat that began past the cap stays past it."""
    caps = AskSettings.current()
    limit, what = (caps.daily_chats, "chats") if chat.is_conversation else (caps.daily_answers, "answers")
    earlier = Chat.objects.filter(
        customer=chat.customer_id,
        is_conversation=chat.is_conversation,
        pk__lt=chat.pk,
        session__started_at__gt=chat.session.started_at - timedelta(days=1),
    )
    return f"This customer has had {limit} {what} in 24 hours." if earlier.count() >= limit else None


def _spent_cap(session: Session, tokens_used: int, budget: Budget) -> str | None:
    return spent_daily_cap(session.chat) or spent_tokens(tokens_used, limit=AskSettings.current().tokens)


def _give_up(session: Session, reason: HandoffReason, detail: str) -> None:
    session.failed_tries = 0  # The conversation goes on, with its draft.
    moves.give_up(session.chat, reason, detail)


def _lock_other_ticket(session: Session, ticket_id: int) -> None:
    lock_other_ticket(session, ticket_id)
    # The step may make its customer a follower, and erasure locks a customer before their chats.
    User.objects.select_for_update(no_key=True, of=["self"]).filter(chats=session.pk).first()


CHAT = Subject(
    give_up=_give_up,
    product_id=lambda session: session.chat.product_id,
    spent_cap=_spent_cap,
    lock_other_ticket=_lock_other_ticket,
)
