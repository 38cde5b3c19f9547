"""Sends each outbox row at most once, and tries again only when it is certain that nothing went out."""

import logging
import smtplib
from contextlib import suppress
from datetime import datetime, timedelta

from django.core.mail import get_connection
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from support.database import release_database
from tickets.mail.compose import compose
from tickets.models import OutgoingMail, Party

logger = logging.getLogger(__name__)

State = OutgoingMail.State
RETRY_MINUTES = (1, 5, 15, 60, 240, 720)
BATCH = 50
AUTOMATIC_AN_HOUR = 20  # to one recipient


def send_due() -> None:
    now = timezone.now()
    abandoned = OutgoingMail.objects.filter(state=State.SENDING, due_at__lt=now - timedelta(minutes=10))
    abandoned.update(state=State.UNKNOWN, error="The worker stopped while sending.")

    due = OutgoingMail.objects.filter(state=State.PENDING, due_at__lte=now)
    # Or two workers would send one person's mails out of order.
    ahead = OutgoingMail.objects.filter(
        Q(state=State.PENDING, due_at__lte=now)
        | Q(state=State.SENDING, due_at__gt=now - timedelta(minutes=1)),
        recipient=OuterRef("recipient"),
        pk__lt=OuterRef("pk"),
    )
    for mail_id in list(due.order_by("id").values_list("id", flat=True)[:BATCH]):
        # Of the workers that picked this row, one gets it.
        claimed = due.filter(~Exists(ahead), pk=mail_id).update(
            state=State.SENDING, due_at=timezone.now(), attempts=F("attempts") + 1
        )
        if claimed and not _send(mail_id):
            break  # waiting on a dead server for every mail would take the threads that the AI needs


def _send(mail_id: int) -> bool:
    """Whether the mail server could be reached."""
    mail = (
        OutgoingMail.objects.select_related("message__ticket__requester", "follower")
        .filter(pk=mail_id)
        .first()
    )
    if mail is None:
        return True  # its recipient has just been erased
    if free_at := _limited_until(mail):
        mail.state, mail.due_at, mail.attempts = State.PENDING, free_at, mail.attempts - 1
        mail.error = f"The limit is {AUTOMATIC_AN_HOUR} automatic mails an hour to one address."
        mail.save(update_fields=["state", "due_at", "attempts", "error"])
        return True
    try:
        email = compose(mail)
    except Exception as error:  # such as an attachment that the storage has lost
        logger.exception("Mail %s could not be put together.", mail.pk)
        _record(mail, State.PENDING, repr(error))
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
        state, failure = _state_after(error, connected=connected), repr(error)
    finally:
        with suppress(OSError):
            server.close()
    _record(mail, state, failure)
    return connected


def _limited_until(mail: OutgoingMail) -> datetime | None:
    """Asked once the row is claimed, so that workers side by side count each other's. Staff have no limit."""
    if mail.message and mail.message.author_role == Party.STAFF:
        return None
    hour = timedelta(hours=1)
    gone = OutgoingMail.objects.filter(
        recipient=mail.recipient_id,
        state__in=[State.SENDING, State.SENT, State.UNKNOWN],
        due_at__gt=timezone.now() - hour,  # for these, when they were sent
    )
    others = gone.exclude(pk=mail.pk).exclude(message__author_role=Party.STAFF).order_by("-due_at")
    times = list(others.values_list("due_at", flat=True)[:AUTOMATIC_AN_HOUR])
    return times[-1] + hour if len(times) == AUTOMATIC_AN_HOUR else None


def _record(mail: OutgoingMail, state: State, error: str) -> None:
    mail.state, mail.error = state, error[:300]
    if state == State.PENDING:
        if mail.attempts > len(RETRY_MINUTES):
            mail.state = State.FAILED
        else:
            mail.due_at = timezone.now() + timedelta(minutes=RETRY_MINUTES[mail.attempts - 1])
    # A bounce can be quicker than this, and then it stands.
    sending = OutgoingMail.objects.filter(pk=mail.pk).exclude(state=State.FAILED)
    sending.update(state=mail.state, error=mail.error, due_at=mail.due_at)


def send_again(mails: QuerySet[OutgoingMail]) -> int:
    """Queue those that were given up on. A person decides this, since one may have arrived after all."""
    given_up = mails.filter(state__in=[State.FAILED, State.UNKNOWN])
    return given_up.update(state=State.PENDING, attempts=0, due_at=timezone.now())


def _state_after(error: Exception, *, connected: bool) -> State:
    if not connected:
        return State.PENDING
    if isinstance(error, smtplib.SMTPRecipientsRefused):
        code = max(code for code, _ in error.recipients.values())
    elif isinstance(error, smtplib.SMTPResponseException):
        code = error.smtp_code
    else:
        # A timeout or a dropped line may come after the server took the mail.
        return State.UNKNOWN if isinstance(error, OSError) else State.FAILED
    return State.PENDING if code < 500 else State.FAILED
