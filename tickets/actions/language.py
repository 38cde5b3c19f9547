"""Corrects a ticket's language, which `open_ticket` has guessed."""

from django.db import transaction

from support import languages
from support.errors import Refused
from support.models import User
from tickets import access
from tickets.actions.core import change, lock, refuse_if_missed
from tickets.models import Event, Party, Ticket

KIND = Event.Kind.LANGUAGE_SET


@transaction.atomic
def set_language(*, ticket: Ticket, actor: User, language: str, seen: int | None = None) -> None:
    """Choosing the language that it has already keeps the AI from changing it."""
    access.require_team(actor)
    if not (tag := languages.to_tag(language)):
        raise Refused("That is no language that the desk knows.")
    lock(ticket)
    refuse_if_missed(ticket.events.filter(kind=KIND), actor, seen)
    if tag != ticket.language or not _was_set_by_staff(ticket):
        change(ticket, KIND, actor=actor, role=Party.STAFF, detail=languages.name_of(tag), language=tag)


def suggest_language(*, ticket: Ticket, language: str) -> None:
    """A language that staff have set stands. The caller holds the ticket's lock."""
    if language != ticket.language and not _was_set_by_staff(ticket):
        change(ticket, KIND, actor=None, role=Party.AI, detail=languages.name_of(language), language=language)


def _was_set_by_staff(ticket: Ticket) -> bool:
    return ticket.events.filter(kind=KIND, actor_role=Party.STAFF).exists()
