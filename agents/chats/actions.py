"""What a customer does to a chat. Each action takes its own lock, and refuses having changed nothing."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from agents.chats import moves, notices
from agents.chats.moves import Kind, Outcome, Waiting
from agents.chats.strangers import AllowanceSpent, spend_allowance
from agents.chats.subject import spent_daily_cap
from agents.models import Chat, ChatStep, Session
from agents.models.domains import HELPDESK
from agents.registry import disabled_domains, enabled_domains, get_agent
from agents.runner import stop_reasons
from agents.waking import create_due_session, make_due, wake_session
from policies.models import KillSwitch
from support import languages, limits
from support.errors import Conflict, Forbidden, Refused, Unavailable
from support.models import Product, User
from support.notices import Words, words_of
from tickets import actions as desk
from tickets.access import product_filter
from tickets.actions import check_write_rate
from tickets.attachments.storing import Files, atomic_with_files
from tickets.models import KNOWN_ISSUES, Channel, Ticket
from tickets.models import HandoffReason as Reason

LIFETIME = timedelta(hours=24)

_ACCEPTED = {
    Waiting.FEEDBACK: notices.PRESSED_HELPED,
    Waiting.CONSENT: notices.PRESSED_SEARCH,
    Waiting.LINK: notices.PRESSED_SAME,
}
_REFUSED = {
    Waiting.FEEDBACK: notices.PRESSED_NOT_HELPED,
    Waiting.CONSENT: notices.PRESSED_NO_SEARCH,
    Waiting.LINK: notices.PRESSED_DIFFERENT,
    Waiting.CONFIRM: notices.PRESSED_DISCARD,
}


def visible_chats(user: User) -> QuerySet[Chat]:
    """Everyone sees only their own chats. Staff read a chat on the ticket that it became."""
    return Chat.objects.filter(product_filter(user), customer=user).select_related("session", "product")


def get_chat(user: User, chat_id: int, **of_kind: Any) -> Chat:
    # `pk` is a relation, so filtering on it would pass SQLite a number that may be too large for it.
    return get_object_or_404(visible_chats(user), session__id=chat_id, **of_kind)


def require_running(domain: str) -> None:
    if KillSwitch.stops_the_ai():
        raise Unavailable(_("The assistant is switched off. You can still open a ticket."))
    if domain in disabled_domains():
        raise Unavailable(
            _("The %(name)s agent is disabled. You can still open a ticket.") % {"name": domain}
        )


@transaction.atomic
def start(
    *, actor: User, product: Product, question: str, domain: str = HELPDESK, language: str = ""
) -> Chat:
    require_running(domain)
    if domain not in enabled_domains() or not get_agent(domain).converses:
        raise Refused(f"There is no agent “{domain}” to chat with.")
    if product.mode != Product.Mode.LIVE:
        raise Unavailable(
            _("The assistant is off for %(product)s. You can still open a ticket.") % {"product": product}
        )
    return create(actor, product, question, domain, language=language)


@transaction.atomic
def create(
    actor: User,
    product: Product,
    question: str,
    domain: str,
    *,
    language: str = "",
    fallback: dict[str, Any] | None = None,
    memory: dict[str, Any] | None = None,
) -> Chat:
    """Creates a conversation, or a single question if it is given a `fallback` result.

    `language` is a hint, such as the page's. It counts if the question does not show a language.
    """
    question = limits.clean_text(
        question, name=pgettext("a form's field", "question"), limit=limits.MESSAGE_CHARACTERS
    )
    # Without this lock, a customer's parallel requests would all slip under the limits.
    User.objects.select_for_update(no_key=True).get(pk=actor.pk)
    check_write_rate(actor)
    if actor.is_stranger and not spend_allowance(actor):
        raise AllowanceSpent(_("The assistant cannot answer any more questions today, but our team can."))
    session = create_due_session(agent=domain, trigger=Session.Trigger.CUSTOMER)
    if memory:
        session.memory = memory
        session.save()
    is_conversation = fallback is None
    chat = actor.chats.create(
        session=session,
        product=product,
        question=question,
        language=languages.choose(question, hint=language),
        is_conversation=is_conversation,
        result=fallback,
    )
    chat.steps.create(kind=Kind.CUSTOMER, text=question, data={"typed": True})
    if is_conversation:
        _carry_over_the_answer(chat)
    # A chat that may not use the model gives up at once, without waiting for a worker.
    if reason := stop_reasons.why_stopped(product.pk, agent=domain):
        moves.give_up(chat, reason)
    elif cap := spent_daily_cap(chat):
        moves.give_up(chat, Reason.BUDGET_EXHAUSTED, cap)
    else:
        wake_session(chat.pk)
    return chat


@transaction.atomic
def resume(*, chat: Chat, actor: User, prompt_id: int, text: str = "", accept: bool | None = None) -> None:
    require_running(chat.session.agent)
    _lock(chat, actor)
    if not chat.waiting_for or chat.prompt_id != prompt_id:
        raise Conflict("The chat has moved on since that prompt.")
    if chat.waiting_for == Waiting.CONFIRM and accept:
        raise Refused(_("Confirm the draft to file it."))
    typed = bool(text.strip()) or accept is None or chat.waiting_for == Waiting.ANSWER
    if typed:
        words: Words = limits.clean_text(
            text, name=pgettext("a form's field", "reply"), limit=limits.MESSAGE_CHARACTERS
        )
        chat.language = chat.language or languages.detect(text)  # It may have begun with "Hallo".
    else:
        words = (_ACCEPTED if accept else _REFUSED)[Waiting(chat.waiting_for)]()
    check_write_rate(actor)
    data = {"typed": typed, "accept": accept, "to": chat.waiting_for, "prompt_id": prompt_id}
    chat.add_step(Kind.CUSTOMER, words, data=data)
    chat.waiting_for, chat.prompt_id, chat.updated_at = "", None, timezone.now()
    chat.save()
    make_due(session=chat.session)


@atomic_with_files()
def confirm(
    *, chat: Chat, actor: User, edits: Mapping[str, Any] | None = None, channel: Channel, files: Files = ()
) -> Ticket | None:
    """Files the draft that the customer saw. Returns None, and changes nothing, if it is already filed."""
    require_running(chat.session.agent)
    issue = _lock_issue_to_follow(chat)
    _lock(chat, actor)
    if chat.outcome == Outcome.FILED:
        return None
    if chat.outcome:
        raise Conflict(_("This chat has ended. You can still open a ticket."))
    if chat.waiting_for != Waiting.CONFIRM:
        raise Conflict(_("There is no draft waiting to be confirmed."))
    draft = {**(chat.draft or {}), **(edits or {})}
    ticket = file_draft(
        actor=actor,
        product=chat.product,
        draft=draft,
        channel=channel,
        files=files,
        issue=issue,
        language=chat.language,
    )
    chat.draft = {name: draft.get(name) for name in ("subject", "body", "category")}
    moves.finish(chat, Outcome.FILED, notices.FILED(number=ticket.pk), ticket=ticket)
    return ticket


@atomic_with_files()
def leave_for_a_ticket(*, chat: Chat, actor: User, **fields: Any) -> Ticket:
    """Opens a ticket from the new-ticket form. As on confirming, what the customer was told goes along."""
    issue = _lock_issue_to_follow(chat)
    _lock(chat, actor)
    if chat.is_filed:
        raise Conflict(_("This chat is already ticket #%(number)s.") % {"number": chat.ticket_id})
    fields["language"] = chat.language or fields.get("language", "")
    ticket = _open_ticket(actor=actor, issue=issue, **fields)
    if chat.ticket_id:
        return ticket
    if chat.is_conversation and not chat.outcome:
        moves.finish(chat, Outcome.FILED, notices.FILED(number=ticket.pk), ticket=ticket)
    elif chat.is_conversation or chat.offers_ticket or (chat.result or {}).get("citations"):
        # Someone who takes the offer as it stands has not tried the answer, so the ticket may give it again.
        is_untried = chat.offers_ticket and fields["body"].split() == chat.question.split()
        if chat.result and chat.result.get("citations") and not is_untried:
            _add_answer(chat, chat.result)
        chat.ticket = ticket
        chat.save()
    return ticket


def file_draft(
    *,
    actor: User,
    product: Product,
    draft: Mapping[str, Any],
    channel: Channel,
    files: Files = (),
    issue: Ticket | None = None,
    language: str = "",
) -> Ticket:
    name = draft.get("category")
    category = product.category_named(name)
    if name and category is None:
        raise Refused(_("“%(name)s” is not a category of %(product)s.") % {"name": name, "product": product})
    return _open_ticket(
        actor=actor,
        issue=issue,
        email=draft.get("email", ""),
        for_staff=draft.get("for_staff"),
        product=product,
        category=category,
        subject=draft["subject"],
        body=draft["body"],
        channel=channel,
        files=files,
        language=language,
    )


@transaction.atomic
def abort(*, chat: Chat, actor: User) -> None:
    _lock(chat, actor)
    if not chat.outcome:
        moves.finish(chat, Outcome.ABORTED, notices.ENDED_BY_CUSTOMER())


def sweep() -> None:
    """Ends the chats that nobody came back to, and those of an agent that has been disabled."""
    stale = Chat.objects.filter(outcome="", updated_at__lte=timezone.now() - LIFETIME)
    if disabled := disabled_domains():
        stale |= Chat.objects.filter(outcome="", session__agent__in=disabled)
    for chat in stale.select_related("customer"):
        with transaction.atomic():
            _lock(chat, chat.customer)
            if stale.filter(pk=chat.pk).exists():  # The customer may just have replied.
                moves.finish(chat, Outcome.ABORTED, notices.EXPIRED())


def _lock_issue_to_follow(chat: Chat) -> Ticket | None:
    """Returns the known issue that the chat's ticket is to wait on. Tickets are locked before chats."""
    step = chat.steps.filter(kind=Kind.RESULT, action=moves.FOLLOW).last()
    issues = Ticket.objects.select_for_update(no_key=True).filter(KNOWN_ISSUES)
    return issues.filter(pk=step.data["ticket_id"]).first() if step else None


def _open_ticket(*, issue: Ticket | None, for_staff: Reason | None = None, **fields: Any) -> Ticket:
    ticket = desk.open_ticket(for_staff=for_staff or (Reason.KNOWN_ISSUE if issue else None), **fields)
    if issue and ticket.handoff_reason == Reason.KNOWN_ISSUE:
        desk.wait_on_issue(ticket=ticket, issue=issue, actor=fields["actor"])
    return ticket


def _lock(chat: Chat, actor: User) -> None:
    if chat.customer_id != actor.pk:
        raise Forbidden("Only the chat's customer may do this.")
    # Erasure locks the user first too.
    User.objects.select_for_update(no_key=True).filter(pk=actor.pk).first()
    session = Session.objects.select_for_update(no_key=True).get(pk=chat.pk)
    chat.refresh_from_db()
    chat.session = session


def answer_in(result: Mapping[str, Any]) -> Words:
    """Returns the answer of an Ask. One that an older version stored has no parts."""
    text = result["answer"]
    return words_of(result.get("parts", [])) or notices.NOT_AVAILABLE.read(text) or text


def writes_of(customer_id: int) -> QuerySet[ChatStep]:
    return ChatStep.objects.filter(chat__customer=customer_id, kind=Kind.CUSTOMER)


def _carry_over_the_answer(chat: Chat) -> None:
    """After an Ask, a chat starts with that answer already given, and is counted by what offered it."""
    asked = chat.customer.chats.filter(
        product=chat.product, question=chat.question, session__started_at__gt=timezone.now() - LIFETIME
    )
    earlier = asked.filter(result__has_key="metadata").last()
    if earlier is None or earlier.result is None:
        return
    metadata = earlier.result["metadata"]
    if metadata["offered_by"] and metadata["offered_domain"] == chat.session.agent:
        chat.session.trigger = metadata["offered_by"]
        chat.session.save()
    if metadata["kb_resolved"]:
        _add_answer(chat, earlier.result)


def _add_answer(chat: Chat, result: Mapping[str, Any]) -> None:
    chat.add_step(Kind.SOLUTION, answer_in(result), citations=result["citations"])
