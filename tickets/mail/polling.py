"""Fetches by UID and not by the unread flag, so neither an outage nor a person reading the mail hides any."""

import logging
from datetime import timedelta
from typing import Any

from django.utils import timezone

from support import limits
from support.database import release_database
from support.errors import Refused
from support.leases import Lease, LeaseLost
from tickets.mail import imap, inbox
from tickets.models import Mailbox, Poll

logger = logging.getLogger(__name__)

EVERY = timedelta(seconds=15)
AFTER_AN_ERROR = timedelta(minutes=1)
BATCH = 100
PLACE = ["numbering", "last_uid", "connected_at", "last_history_uid"]  # saved together


def poll_due() -> None:
    for mailbox in list(Mailbox.objects.filter(enabled=True).exclude(host="").select_related("product")):
        poll, _ = Poll.objects.get_or_create(mailbox=mailbox)
        if lease := Lease.claim(poll):
            _poll(mailbox, poll, lease)


def poll_soon(mailbox: Mailbox, *, from_the_start: bool) -> None:
    """Calls off any poll under way, because the mailbox's settings have changed."""
    place = {"numbering": "", "caught_up_at": None} if from_the_start else {}
    Poll.objects.filter(mailbox=mailbox).revoke(due_at=timezone.now(), error="", **place)


def _poll(mailbox: Mailbox, poll: Poll, lease: Lease) -> None:
    started_at = timezone.now()
    outcome: dict[str, Any] = {"error": "", "due_at": started_at}
    release_database()
    try:
        with imap.opened(mailbox) as folder:
            if _read(mailbox, poll, lease, folder):
                outcome |= {"caught_up_at": started_at, "due_at": started_at + EVERY}
    except LeaseLost:
        return
    except Exception as error:
        is_known = isinstance(error, Refused)
        cause = str(error) if is_known else f"{type(error).__name__}. The log has the details."
        logger.warning("Mailbox %s was not read: %s", mailbox.pk, cause, exc_info=not is_known)
        outcome = {"error": limits.UNSTORABLE.sub("", cause)[:300], "due_at": timezone.now() + AFTER_AN_ERROR}
    lease.release(**outcome)


def _read(mailbox: Mailbox, poll: Poll, lease: Lease, folder: imap.Folder) -> bool:
    """Reads one batch, and returns whether it reached the folder's end."""
    numbering = f"{mailbox.username or mailbox.address} {mailbox.host} {mailbox.folder} {folder.validity}"
    if numbering != poll.numbering:
        # What is read a second time is known by its fingerprint.
        since = max(mailbox.read_since, poll.caught_up_at or mailbox.read_since)
        poll.numbering, poll.last_history_uid = numbering, 0
        if not poll.connected_at:
            poll.connected_at, poll.last_history_uid = timezone.now(), folder.next_uid - 1
        _advance(poll, lease, folder.last_uid_before(since))

    entries = folder.after(poll.last_uid, most=BATCH)
    for entry in entries:
        if entry.received_at >= mailbox.read_since.replace(microsecond=0):
            _fetch(mailbox, poll, folder, entry)
        _advance(poll, lease, entry.uid)
    return len(entries) < BATCH


def _fetch(mailbox: Mailbox, poll: Poll, folder: imap.Folder, entry: imap.Entry) -> None:
    incomplete = inbox.TOO_LARGE if entry.size > limits.MAIL_BYTES else ""
    try:
        raw = folder.raw(entry.uid, whole=not incomplete)
    except imap.Withheld as refusal:
        if str(refusal) != poll.error:
            raise  # once, in case it passes; after that it must not block the rest
        subject = f"Mail {entry.uid} to {mailbox}, received {entry.received_at:%Y-%m-%d %H:%M} UTC"
        raw, incomplete = f"Subject: {subject}\r\n\r\n".encode(), str(refusal)
    if raw:
        history_from = entry.received_at if _is_history(poll, entry) else None
        inbox.receive(product=mailbox.product, raw=raw, incomplete=incomplete, history_from=history_from)


def _is_history(poll: Poll, entry: imap.Entry) -> bool:
    """The UID is exact whatever the server's clock says. The time still tells once the UIDs have changed."""
    is_older = bool(poll.connected_at and entry.received_at < poll.connected_at.replace(microsecond=0))
    return is_older or entry.uid <= poll.last_history_uid


def _advance(poll: Poll, lease: Lease, uid: int) -> None:
    poll.last_uid = uid
    lease.renew(**{name: getattr(poll, name) for name in PLACE})
    release_database()
