"""What staff do about a draft. Each action takes the ticket's lock, unless it says otherwise."""

from django.db import transaction
from django.utils import timezone

from agents import actions
from agents.domains import DRAFTER
from agents.models import Session, Status, Suggestion
from knowledge.models import Article
from support.errors import Conflict
from support.models import User
from tickets import access
from tickets import actions as desk
from tickets.models import Event, Message, Party, Ticket

Outcome = Suggestion.Outcome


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
    """As it is, in the actor's name."""
    suggestion = _begin(ticket, actor, suggestion_id)
    if actions.last_customer_message(ticket).pk > suggestion.session.read_message_id:
        raise Conflict("The customer has written since this was drafted. Edit it, or draft again.")
    if _still_public(ticket, suggestion) != suggestion.citations:
        raise Conflict("An article that this draft cites is no longer public. Edit it, or draft again.")
    return desk.reply(ticket=ticket, actor=actor, body=suggestion.body)


@transaction.atomic
def edit(*, ticket: Ticket, actor: User, suggestion_id: int) -> str:
    """The text for the actor's reply box."""
    suggestion = _begin(ticket, actor, suggestion_id)
    suggestion.editor = actor
    suggestion.save(update_fields=["editor"])
    return suggestion.body


@transaction.atomic
def discard(*, ticket: Ticket, actor: User, suggestion_id: int) -> None:
    _decide(_begin(ticket, actor, suggestion_id), Outcome.DISCARDED, actor)
    desk.record(ticket, Event.Kind.DRAFT_DISCARDED, actor=actor, role=Party.STAFF)


def record_reply(*, ticket: Ticket, actor: User, message: Message) -> None:
    """Every reply by staff settles the draft, from whichever page or API. The caller holds the lock."""
    if suggestion := _pending(ticket):
        is_unchanged = message.body.split() == suggestion.body.split()
        if is_unchanged or (message.body and suggestion.editor_id == actor.pk):
            message.citations = _still_public(ticket, suggestion)
            message.save(update_fields=["citations"])
            suggestion.message = message
            _decide(suggestion, Outcome.SENT if is_unchanged else Outcome.EDITED, actor)
    withdraw(ticket=ticket, actor=actor)


def withdraw(*, ticket: Ticket, actor: User | None) -> None:
    """The ticket has moved on without its draft, whether finished or under way. The caller holds the lock."""
    session = actions.active_session(ticket)
    if session and session.drafts_reply:
        actions.end(session=session, status=Status.CANCELLED)
    if suggestion := _pending(ticket):
        _decide(suggestion, Outcome.UNUSED, actor if actor and actor.on_team else None)


def _pending(ticket: Ticket) -> Suggestion | None:
    return Suggestion.objects.filter(session__ticket=ticket, outcome=Outcome.PENDING).last()


def _begin(ticket: Ticket, actor: User, suggestion_id: int) -> Suggestion:
    access.require_team(actor)
    desk.lock(ticket)
    suggestion = _pending(ticket)
    if suggestion is None or suggestion.pk != suggestion_id or ticket.is_finished:
        raise Conflict("That draft is no longer waiting. Nothing was changed.")
    return suggestion


def _decide(suggestion: Suggestion, outcome: Outcome, actor: User | None) -> None:
    suggestion.outcome, suggestion.decided_by, suggestion.decided_at = outcome, actor, timezone.now()
    suggestion.save()


def _still_public(ticket: Ticket, suggestion: Suggestion) -> list[dict[str, str]]:
    """A draft may wait for days, and the customer is shown its quotes."""
    cited = Article.objects.retrievable().filter(
        product=ticket.product_id, key__in=[citation["key"] for citation in suggestion.citations]
    )
    keys = set(cited.values_list("key", flat=True))
    return [citation for citation in suggestion.citations if citation["key"] in keys]
