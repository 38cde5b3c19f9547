"""What staff do about translations."""

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, Max, OuterRef, QuerySet

from agents.models import Session, TranslationRequest
from agents.models.domains import TRANSLATOR
from agents.reasoners.prompt_text import LONGEST_TEXT
from agents.runner import stop_reasons
from agents.waking import create_due_session, wake_session
from support import languages, limits
from support.errors import Conflict
from support.models import User
from tickets import access
from tickets import actions as desk
from tickets.models import Message, Party, Ticket


def is_foreign(ticket: Ticket) -> bool:
    return languages.base_of(ticket.language) not in ("", settings.LANGUAGE_CODE)


@transaction.atomic
def translate_thread(*, ticket: Ticket, actor: User) -> None:
    """Goes on from where the last request stopped. A second request joins one that is under way."""
    _check_and_lock(ticket, actor)
    if not of_thread(ticket).filter(session__ended_at=None).exists() and untranslated(ticket).exists():
        _start(ticket, actor, language=settings.LANGUAGE_CODE)


@transaction.atomic
def translate_reply(*, ticket: Ticket, actor: User, body: str) -> None:
    """Nothing is sent until the actor has seen the translation, and sends it."""
    _check_and_lock(ticket, actor)
    reply = limits.clean_text(body, name="reply to translate", limit=LONGEST_TEXT)
    waiting = waiting_reply(ticket, actor)
    if not (waiting and waiting.reply == reply and not waiting.failure):
        _start(ticket, actor, language=ticket.language, reply=reply)


@transaction.atomic
def discard_reply(*, ticket: Ticket, actor: User) -> None:
    _check_and_lock(ticket, actor)
    _replies(ticket, actor).update(is_discarded=True)


def translation_of(ticket: Ticket, actor: User, body: str) -> str:
    """Returns the translation that the actor was shown, if it is still of what they are sending."""
    waiting = waiting_reply(ticket, actor)
    if not (waiting and waiting.translation):
        raise Conflict("That translation is no longer waiting, so nothing was sent. Translate it again.")
    if waiting.reply.split() != body.split():
        raise Conflict(
            "Your reply has changed since it was translated, so nothing was sent. Translate it again."
        )
    return waiting.translation


def waiting_reply(ticket: Ticket, actor: User) -> TranslationRequest | None:
    """Returns the actor's latest request, unless they have since replied or discarded it."""
    replied_since = access.public_messages(ticket).filter(
        author=actor, author_role=Party.STAFF, created_at__gt=OuterRef("session__started_at")
    )
    unsent = _replies(ticket, actor).filter(~Exists(replied_since), is_discarded=False)
    return unsent.filter(language=ticket.language).select_related("session").last()


def of_thread(ticket: Ticket) -> QuerySet[TranslationRequest]:
    return ticket.translation_requests.filter(reply="")


def untranslated(ticket: Ticket) -> QuerySet[Message]:
    """Leaves out notes and the desk's own notices, which staff can read already."""
    read = of_thread(ticket).aggregate(last=Max("session__read_message_id", default=0))["last"]
    messages = access.public_messages(ticket).filter(pk__gt=read, translation="")
    return messages.exclude(author_role=Party.SYSTEM).exclude(body="")


def _replies(ticket: Ticket, actor: User) -> QuerySet[TranslationRequest]:
    return ticket.translation_requests.filter(actor=actor).exclude(reply="")


def _check_and_lock(ticket: Ticket, actor: User) -> None:
    access.require_team(actor)
    desk.lock(ticket)
    if not is_foreign(ticket):
        raise Conflict("This ticket is not in another language. Set its language first.")


def _start(ticket: Ticket, actor: User, *, language: str, reply: str = "") -> None:
    if reason := stop_reasons.why_stopped(ticket.product_id, agent=TRANSLATOR):
        raise stop_reasons.refusal(reason, ticket.product)
    session = create_due_session(agent=TRANSLATOR, trigger=Session.Trigger.STAFF)
    ticket.translation_requests.create(session=session, actor=actor, language=language, reply=reply)
    wake_session(session.pk)
