"""Keeps each mail, then makes a message of it, sets it aside, or holds it for staff."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial

from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction

from support import limits
from support.errors import Conflict, Refused
from support.models import Product, User
from tickets import access
from tickets.attachments.storing import atomic_with_files
from tickets.mail import bounces, exchange, relays, robots, taking
from tickets.mail.reading import Letter, read
from tickets.models import IncomingMail
from tickets.models.inbox import FINGERPRINT_VERSION

logger = logging.getLogger(__name__)

State = IncomingMail.State
TOO_LARGE = f"The mail is over the limit of {limits.MAIL_BYTES // 2**20} MB."


def receive(
    *, product: Product, raw: bytes, incomplete: str = "", history_from: datetime | None = None
) -> tuple[IncomingMail, bool]:
    """Returns the mail's row, and whether it is new. Nothing that a mail holds makes this raise.

    `incomplete` says why `raw` is only its headers, if it is. `history_from` is when the mailbox got it,
    if that was before the desk first connected.
    """
    mail = IncomingMail(product=product, is_whole=not incomplete, fingerprint=hashlib.sha256(raw).hexdigest())
    mail.cause = f"{incomplete} Read it in the mailbox." if incomplete else "Taking it in was interrupted."
    if history_from:
        mail.is_history, mail.received_at = True, history_from
    letter = None
    try:
        letter = _read(raw)
        mail.fingerprint = letter.fingerprint
        _copy_headers(mail, letter)
    except Exception as error:
        mail.cause = _cause(error)
        with suppress(Exception):
            _copy_headers(mail, read(raw, headers_only=True))

    _update_fingerprints(mail)
    same = IncomingMail.objects.filter(product=product, fingerprint=mail.fingerprint)
    if same.exists() or not _store_raw(mail, raw):
        return same.get(), False
    if letter and mail.is_whole:
        _take_or_hold(mail, letter, actor=None)
    return mail, True


def retry(*, mail: IncomingMail, actor: User) -> None:
    """A person has looked at the mail, so it is taken in even if it seems to come from a program."""
    access.require_team(actor)
    if not mail.may_be_retried:
        raise Conflict("That mail is on a ticket already." if mail.state == State.TAKEN else mail.cause)
    try:
        with mail.raw.open() as raw:
            letter = _read(raw.read())
    except Exception as error:
        raise Refused(_cause(error)) from error
    _take_or_hold(mail, letter, actor=actor)
    if mail.state != State.TAKEN:
        raise Refused(mail.cause)


def dismiss(*, mail: IncomingMail, actor: User) -> None:
    """The row stays, or the next copy of the mail would be held again."""
    access.require_team(actor)
    held = IncomingMail.objects.filter(pk=mail.pk, state=State.HELD)
    if not held.update(state=State.DISMISSED, decided_by=actor):
        raise Conflict("That mail is no longer held.")


def _read(raw: bytes) -> Letter:
    return relays.from_its_writer(exchange.from_its_writer(read(raw), relays.own_addresses()))


def _copy_headers(mail: IncomingMail, letter: Letter) -> None:
    mail.sender, mail.subject, mail.header_id = letter.sender, letter.subject[:200], letter.header_id


def _update_fingerprints(mail: IncomingMail) -> None:
    """Reads again, once, each mail that an earlier version stored and that this one may be a copy of."""
    outdated = IncomingMail.objects.filter(
        product=mail.product, header_id=mail.header_id, fingerprint_version__lt=FINGERPRINT_VERSION
    )
    for stored in outdated if mail.header_id else outdated.filter(sender=mail.sender):
        row = IncomingMail.objects.filter(pk=stored.pk)
        # One that cannot be read, or that turns out to be a copy itself, keeps the fingerprint that it has.
        with suppress(Exception), stored.raw.open() as raw:
            fingerprint = _read(raw.read()).fingerprint
            with transaction.atomic():
                row.update(fingerprint=fingerprint)
        row.update(fingerprint_version=FINGERPRINT_VERSION)


def _store_raw(mail: IncomingMail, raw: bytes) -> bool:
    """Returns whether this is the first copy. It is stored as held, so staff see it even after a crash."""
    mail.raw.save("", ContentFile(raw), save=False)
    try:
        with transaction.atomic():
            mail.save()
    except Exception as error:
        mail.raw.delete(save=False)
        if isinstance(error, IntegrityError):
            return False
        raise
    return True


def _take_or_hold(mail: IncomingMail, letter: Letter, *, actor: User | None) -> None:
    untaken = IncomingMail.objects.filter(pk=mail.pk).exclude(state=State.TAKEN)
    mail.decided_by = actor
    _copy_headers(mail, letter)
    try:
        settle = _classify(mail, letter)
        with atomic_with_files():
            # Of two people who retry it at once, the second waits here and then finds it taken.
            if untaken.update(decided_by=actor):
                settle()
                mail.save()
    except Exception as error:
        untaken.update(cause=_cause(error))
    mail.refresh_from_db()


def _classify(mail: IncomingMail, letter: Letter) -> Callable[[], None]:
    """Does the reading, which needs no lock, and returns the write that settles the mail."""
    if not mail.decided_by:
        if bounce := bounces.bounce_in(letter):
            return partial(bounces.record, mail, bounce)
        if cause := robots.why_automatic(letter):
            return partial(_set_aside, mail, cause)
    return taking.Intake(mail, letter).save


def _set_aside(mail: IncomingMail, cause: str) -> None:
    mail.state, mail.cause = State.AUTOMATIC, cause


def _cause(error: Exception) -> str:
    if isinstance(error, Refused):
        return str(error)[:300]
    logger.error("A mail could not be read.", exc_info=error)
    return f"It could not be read ({type(error).__name__}). The log has the details."
