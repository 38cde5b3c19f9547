"""Sends each outbox row at most once, and tries again only when it is certain that nothing went out."""

import logging
import smtplib
import threading
from contextlib import suppress
from datetime import datetime, timedelta

from django.core.mail import get_connection
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone
from django.utils.encoding import force_bytes

from support.celery import stopping
from support.database import release_database
from support.errors import Conflict
from support.leases import Lease
from support.models import User
from support.prepared import prepared, with_related
from support.smtp import NotSent
from tickets import actions
from tickets.mail.compose import compose
from tickets.mail.headers import storable_text
from tickets.models import Event, Message, OutgoingMail, Party

logger = logging.getLogger(__name__)

State = OutgoingMail.State
GIVEN_UP = [State.FAILED, State.UNKNOWN]
RETRY_MINUTES = (1, 5, 15, 60, 240, 720)
AUTOMATIC_AN_HOUR = 20  # to one recipient

# Each mail wakes a worker's thread. Without a bound, a slow server would take those that the AI needs.
_senders = threading.BoundedSemaphore(4)


def send_due() -> None:
    if not _senders.acquire(blocking=False):
        return  # those at work go on until nothing is due
    try:
        while not stopping.is_set():
            now = timezone.now()
            mail = _next.first(now, now - timedelta(minutes=1))
            if mail is None:
                break
            lease = Lease.claim(mail, state=State.SENDING, due_at=now, attempts=mail.attempts + 1)
            if lease and not _send(mail, lease):
                break
    finally:
        _senders.release()


def give_up_abandoned() -> None:
    """The lease is not revoked, so a worker that was only slow still records what happened."""
    long_ago = timezone.now() - OutgoingMail.LEASE
    abandoned = OutgoingMail.objects.filter(state=State.SENDING, due_at__lt=long_ago)
    abandoned.update(state=State.UNKNOWN, error="The worker stopped while sending.")


@prepared
def _next(now: datetime, just_now: datetime) -> QuerySet[OutgoingMail]:
    # A mail waits for earlier ones to the same person, or two workers would send them out of order.
    ahead = OutgoingMail.objects.filter(
        Q(state=State.PENDING, due_at__lte=now) | Q(state=State.SENDING, due_at__gt=just_now),
        recipient=OuterRef("recipient"),
        pk__lt=OuterRef("pk"),
    )
    return OutgoingMail.objects.claimable(now).filter(~Exists(ahead)).order_by("due_at")[:1]


@prepared
def _message(message_id: int) -> QuerySet[Message]:
    messages = Message.objects.filter(pk=message_id)
    return with_related(messages, "author", "ticket__requester", "ticket__product__mailbox")


def _send(mail: OutgoingMail, lease: Lease) -> bool:
    """Returns False if the mail server could not be reached."""
    if mail.message_id:
        mail.message = _message.first(mail.message_id)
        if mail.message is None:
            return True  # its recipient has just been erased
    if free_at := _limited_until(mail):
        why = f"The limit is {AUTOMATIC_AN_HOUR} automatic mails an hour to one address."
        lease.release(due_at=free_at, state=State.PENDING, attempts=mail.attempts - 1, error=why)
        return True
    try:
        email = compose(mail)
    except Exception:  # such as an attachment that the storage has lost
        logger.exception("Mail %s could not be put together.", mail.pk)
        _record(mail, lease, State.PENDING, "It could not be put together. The log has the details.")
        return True

    release_database()
    server = get_connection()
    connected = False
    try:
        server.open()
        connected = True
        server.send_messages([email])
        state, failure = State.SENT, ""
    except (OSError, ValueError) as error:
        logger.warning("Mail %s was not sent: %r", mail.pk, error)
        state, failure = _state_after(error, connected=connected), _reason(error)
    finally:
        with suppress(OSError):
            server.close()
    _record(mail, lease, state, failure)
    return connected


def _limited_until(mail: OutgoingMail) -> datetime | None:
    """Call this after the claim, so that workers count each other's mails. Staff have no limit."""
    if mail.message and mail.message.author_role == Party.STAFF:
        return None
    hour = timedelta(hours=1)
    times = _automatic_since(timezone.now() - hour, mail.recipient_id, mail.pk)
    return times[-1] + hour if len(times) == AUTOMATIC_AN_HOUR else None


@prepared
def _automatic_since(since: datetime, recipient_id: int, besides_id: int) -> QuerySet[OutgoingMail, datetime]:
    gone = OutgoingMail.objects.filter(
        recipient=recipient_id,
        state__in=[State.SENDING, State.SENT, State.UNKNOWN],
        due_at__gt=since,  # For these, it is when they were sent.
    )
    others = gone.exclude(pk=besides_id).exclude(message__author_role=Party.STAFF).order_by("-due_at")
    return others.values_list("due_at", flat=True)[:AUTOMATIC_AN_HOUR]


def _record(mail: OutgoingMail, lease: Lease, state: State, error: str) -> None:
    if state == State.PENDING:
        if mail.attempts > len(RETRY_MINUTES):
            state = State.FAILED
        else:
            mail.due_at = timezone.now() + timedelta(minutes=RETRY_MINUTES[mail.attempts - 1])
    lease.release(due_at=mail.due_at, state=state, error=error[:300])


def send_again(mails: QuerySet[OutgoingMail], *, actor: User) -> int:
    """Queues mails that were given up on. A person decides this, since one may have arrived after all."""
    given_up = mails.filter(state__in=GIVEN_UP)
    return sum(_queue_again(mail, actor) for mail in given_up.select_related("message__ticket"))


@transaction.atomic
def dismiss(message: Message, *, actor: User) -> None:
    """Takes a reply that was given up on off the desk's list."""
    actions.lock(message.ticket)
    listed = OutgoingMail.objects.filter(message=message, state__in=GIVEN_UP, is_dismissed=False)
    if not listed.update(is_dismissed=True):
        raise Conflict("That mail has since been sent again or dismissed.")
    actions.record(message.ticket, Event.Kind.MAIL_DISMISSED, actor=actor, role=Party.STAFF)


@transaction.atomic
def _queue_again(mail: OutgoingMail, actor: User) -> int:
    if mail.message:
        actions.lock(mail.message.ticket)
    given_up = OutgoingMail.objects.filter(pk=mail.pk, state__in=GIVEN_UP)
    queued = given_up.revoke(state=State.PENDING, attempts=0, due_at=timezone.now(), is_dismissed=False)
    if queued and mail.message:
        actions.record(mail.message.ticket, Event.Kind.RESENT, actor=actor, role=Party.STAFF)
    return queued


def _state_after(error: Exception, *, connected: bool) -> State:
    if not connected or isinstance(error, NotSent):
        return State.PENDING
    code, _ = _refusal(error)
    if code:
        return State.PENDING if code < 500 else State.FAILED
    # A timeout or a dropped line may have come after the server took the mail.
    return State.UNKNOWN if isinstance(error, OSError) else State.FAILED


def _reason(error: BaseException) -> str:
    """Describes the error in a sentence for staff."""
    code, words = _refusal(error)
    if code:
        return f"The mail server answered: {code} {words}"
    match error:
        case NotSent(__cause__=Exception() as cause):
            return _reason(cause)
        case TimeoutError() | smtplib.SMTPServerDisconnected(__context__=TimeoutError()):
            return "The mail server did not answer in time."
        case smtplib.SMTPServerDisconnected():
            return "The mail server closed the connection."
        case smtplib.SMTPResponseException():
            return "The mail server gave an answer that makes no sense."
        case OSError():
            return f"The connection to the mail server failed: {str(error.strerror or error).rstrip('.')}."
    return "One of its addresses cannot be used in a mail."


def _refusal(error: BaseException) -> tuple[int, str]:
    """The server's code and words, or 0 if it refused nothing."""
    match error:
        case smtplib.SMTPRecipientsRefused():
            code, said = max(error.recipients.values())
        case smtplib.SMTPResponseException() if error.smtp_code >= 400:
            code, said = error.smtp_code, force_bytes(error.smtp_error)
        case _:
            return 0, ""
    return code, " ".join(storable_text(said).split())
