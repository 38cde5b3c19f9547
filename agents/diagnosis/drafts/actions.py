"""What staff do about a draft. Each action takes the ticket's lock, unless it says otherwise."""

from django.db import transaction
from django.utils import timezone
from django.utils.text import Truncator

from agents.diagnosis import actions
from agents.diagnosis.drafts.review import Review
from agents.grounding.wording import sentences
from agents.models import Session, Status, Suggestion
from agents.models.domains import DRAFTER
from support.errors import Conflict
from support.models import User
from tickets import access
from tickets import actions as desk
from tickets.models import Event, Message, Party, Ticket

Outcome = Suggestion.Outcome

DRAFTS_CHECKED = 5  # A reply is compared with this many of the ticket's latest unsent drafts.


@transaction.atomic
def request(*, ticket: Ticket, actor: User) -> None:
    """A second request joins the first. A draft that is already waiting gives way to the new one."""
    access.require_team(actor)
    desk.lock(ticket)
    if ticket.is_finished:
        raise Conflict(f"This ticket is {ticket.status}, so there is nothing to draft.")
    if ticket.is_with_ai:
        raise Conflict("The AI is answering this ticket itself. Take it first.")
    if actions.active_session(ticket):
        return
    actions.require_startable(ticket, agent=DRAFTER)
    withdraw(ticket=ticket, actor=actor)
    desk.record(ticket, Event.Kind.DRAFT_ASKED, actor=actor, role=Party.STAFF)
    actions.start_session(ticket=ticket, agent=DRAFTER, trigger=Session.Trigger.STAFF)


@transaction.atomic
def send(*, ticket: Ticket, actor: User, suggestion_id: int) -> Message:
    """Sends the draft unchanged, in the actor's name."""
    suggestion = _lock_pending(ticket, actor, suggestion_id)
    if actions.last_customer_message(ticket).pk > suggestion.session.read_message_id:
        raise Conflict("The customer has written since this was drafted. Edit it, or draft again.")
    if why := Review(suggestion, product_id=ticket.product_id).why_outdated:
        raise Conflict(f"{why} Edit it, or draft again.")
    return desk.reply(ticket=ticket, actor=actor, body=suggestion.body)


@transaction.atomic
def edit(*, ticket: Ticket, actor: User, suggestion_id: int) -> str:
    """Marks the actor as the draft's editor, and returns the text for their reply box."""
    suggestion = _lock_pending(ticket, actor, suggestion_id)
    suggestion.editor = actor
    suggestion.save(update_fields=["editor"])
    return suggestion.body


@transaction.atomic
def discard(*, ticket: Ticket, actor: User, suggestion_id: int) -> None:
    _set_outcome(_lock_pending(ticket, actor, suggestion_id), Outcome.DISCARDED, actor)
    desk.record(ticket, Event.Kind.DRAFT_DISCARDED, actor=actor, role=Party.STAFF)


def record_reply(*, ticket: Ticket, actor: User, message: Message) -> None:
    """Every reply by staff settles the draft, from whichever page or API. The caller holds the lock."""
    unsent = Suggestion.objects.filter(session__ticket=ticket, message=None).select_related("session")
    reviews = [Review(each, product_id=ticket.product_id) for each in unsent.order_by("-id")[:DRAFTS_CHECKED]]
    _refuse_outdated_words(message.body, reviews, actor)
    if reviews and (suggestion := reviews[0].suggestion).is_pending:
        is_unchanged = message.body.split() == suggestion.body.split()
        if is_unchanged or (message.body and suggestion.editor_id == actor.pk):
            message.citations = reviews[0].citations_for(message.body)
            message.save(update_fields=["citations"])
            suggestion.message = message
            _set_outcome(suggestion, Outcome.SENT if is_unchanged else Outcome.EDITED, actor)
    withdraw(ticket=ticket, actor=actor)


def withdraw(*, ticket: Ticket, actor: User | None) -> None:
    """Drops the ticket's draft, whether it is finished or under way. The caller holds the lock."""
    session = actions.active_session(ticket)
    if session and session.drafts_reply:
        actions.end(session=session, status=Status.CANCELLED)
    if suggestion := _pending(ticket):
        _set_outcome(suggestion, Outcome.UNUSED, actor if actor and actor.on_team else None)


def _pending(ticket: Ticket) -> Suggestion | None:
    return Suggestion.objects.filter(session__ticket=ticket, outcome=Outcome.PENDING).last()


def _lock_pending(ticket: Ticket, actor: User, suggestion_id: int) -> Suggestion:
    access.require_team(actor)
    desk.lock(ticket)
    suggestion = _pending(ticket)
    if suggestion is None or suggestion.pk != suggestion_id or ticket.is_finished:
        raise Conflict("That draft is no longer waiting. Nothing was changed.")
    return suggestion


def _set_outcome(suggestion: Suggestion, outcome: Outcome, actor: User | None) -> None:
    suggestion.outcome, suggestion.decided_by, suggestion.decided_at = outcome, actor, timezone.now()
    suggestion.save()


def _refuse_outdated_words(text: str, reviews: list[Review], actor: User) -> None:
    """A draft's text stays in the reply box when it is discarded or drafted again, so those count too."""
    for review in reviews:
        draft = review.suggestion
        if draft.is_pending and not review.why_outdated:
            # The pending draft is up to date, so its sentences may go even if an older draft had them too.
            fresh = set(sentences(draft.body))
            text = "\n".join(each for each in sentences(text) if each not in fresh)
        elif words := review.outdated_words_in(
            text, is_edit=draft.is_pending and draft.editor_id == actor.pk
        ):
            raise Conflict(
                f"Not sent: “{Truncator(words).chars(120)}” comes from an outdated draft. "
                f"{review.why_outdated} Correct it, or draft again. "
                "To say it all the same, discard the draft and use your own words."
            )
