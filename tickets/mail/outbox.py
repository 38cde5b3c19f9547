"""Sends each outbox row at most once, and tries again only when it is certain that nothing went out."""

import logging
import smtplib
from contextlib import suppress
from datetime import timedelta

from django.core.mail import get_connection
from django.db.models import F, QuerySet
from django.utils import timezone

from support.network import release_database
from tickets.mail.compose import compose
from tickets.models import OutgoingMail

logger = logging.getLogger(__name__)

State = OutgoingMail.State
RETRY_MINUTES = (1, 5, 15, 60, 240, 720)
BATCH = 50


def send_due() -> None:
    now = timezone.now()
    abandoned = OutgoingMail.objects.filter(state=State.SENDING, due_at__lt=now - timedelta(minutes=10))
    abandoned.update(state=State.UNKNOWN, error="The worker stopped while sending.")

    due = OutgoingMail.objects.filter(state=State.PENDING, due_at__lte=now)
    for mail_id in list(due.order_by("id").values_list("id", flat=True)[:BATCH]):
        # Of the workers that picked this row, one gets it.
        claimed = due.filter(pk=mail_id).update(
            state=State.SENDING, due_at=timezone.now(), attempts=F("attempts") + 1
        )
        if claimed and not _send(mail_id):
            break  # waiting on a dead server for every mail would take the threads that the AI needs


def _send(mail_id: int) -> bool:
    """Whether the mail server could be reached."""
    mail = OutgoingMail.objects.select_related("message__ticket__requester", "follower").get(pk=mail_id)
    email = compose(mail)
    release_database()
    server = get_connection()
    connected = False
    try:
        server.open()
        connected = True
        server.send_messages([email])
        mail.state, mail.error = State.SENT, ""
    except (OSError, ValueError) as error:
        logger.warning("Mail %s was not sent: %r", mail.pk, error)
        mail.state, mail.error = _state_after(error, connected=connected), repr(error)[:300]
    finally:
        with suppress(OSError):
            server.close()

    if mail.state == State.PENDING:
        if mail.attempts > len(RETRY_MINUTES):
            mail.state = State.FAILED
        else:
            mail.due_at = timezone.now() + timedelta(minutes=RETRY_MINUTES[mail.attempts - 1])
    mail.save(update_fields=["state", "error", "due_at"])
    return connected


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
