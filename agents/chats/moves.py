"""What any agent does to a chat. The caller holds the session's lock, as it does inside `turn.commit()`."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db.models import Q
from django.utils import timezone

from agents.chats import notices
from agents.chats.ticket_drafts import Draft, plain_draft
from agents.models import Chat, ChatStep, Status
from support.notices import NoticeKind, Words
from tickets.models import HandoffReason as Reason
from tickets.models import Ticket

Kind = ChatStep.Kind
Outcome = Chat.Outcome
Waiting = Chat.Waiting

FOLLOW = "follow_issue"  # The action of the step in which a stranger takes a known issue for their problem.
_PROMPTS = {
    Waiting.ANSWER: Kind.QUESTION,
    Waiting.FEEDBACK: Kind.SOLUTION,
    Waiting.CONSENT: Kind.CONSENT,
    Waiting.LINK: Kind.LINK,
    Waiting.CONFIRM: Kind.DRAFT,
}
_LAST_STATUS = {Outcome.FILED: Status.ESCALATED, Outcome.ABORTED: Status.CANCELLED}


def wait_for(
    chat: Chat,
    what: Waiting,
    words: Words,
    *,
    citations: Sequence[Mapping[str, str]] = (),
    data: dict[str, Any] | None = None,
) -> None:
    """Shows the customer a prompt, and ends the turn."""
    prompt = chat.add_step(_PROMPTS[what], words, citations=list(citations), data=data or {})
    chat.waiting_for, chat.prompt_id = what, prompt.pk
    chat.session.move_to(Status.ASKING)
    chat.session.rest()
    _save(chat)


def finish(chat: Chat, outcome: Outcome, words: Words = "", *, ticket: Ticket | None = None) -> None:
    if words:
        chat.add_step(Kind.NOTICE, words)
    chat.draft = chat.draft or current_draft(chat)
    chat.outcome, chat.ticket, chat.waiting_for, chat.prompt_id = outcome, ticket, "", None
    chat.session.move_to(_LAST_STATUS.get(outcome, Status.RESOLVED))
    _save(chat)


def give_up(chat: Chat, reason: Reason, detail: str = "") -> None:
    """Ends the AI's part. A single question keeps the fallback result that it was created with."""
    chat.steps.create(kind=Kind.RESULT, action="give_up", data={"reason": reason, "detail": detail})
    if not chat.is_conversation:
        finish(chat, Outcome.ANSWERED)
    elif reason in (Reason.KILL_SWITCH, Reason.AI_OFF, Reason.DRAFT_MODE):
        finish(chat, Outcome.ABORTED, notices.SWITCHED_OFF())
    else:
        offer_draft(chat, notices.GAVE_UP)


def offer_draft(chat: Chat, prompt: NoticeKind = notices.REVIEW_DRAFT) -> None:
    chat.draft = current_draft(chat) or draft_in_own_words(chat)
    wait_for(chat, Waiting.CONFIRM, prompt())


def draft_in_own_words(chat: Chat) -> Draft:
    """Drafts a ticket from what the customer typed, without their button presses."""
    return plain_draft([step.text for step in chat.steps.filter(kind=Kind.CUSTOMER) if step.was_typed])


def current_draft(chat: Chat) -> Draft | None:
    """Returns the model's latest draft, unless the customer has typed something since."""
    latest = chat.steps.filter(Q(kind=Kind.RESULT, data__has_key="draft") | Q(data__typed=True)).last()
    return latest.data.get("draft") if latest else None


def _save(chat: Chat) -> None:
    chat.updated_at = timezone.now()
    chat.save()
    chat.session.save()
