"""Keeps each mail, then makes a message of it, sets it aside, or holds it for staff."""

import hashlib
import logging
from contextlib import suppress

from django.core.files.base import ContentFile
from django.db import IntegrityError, transaction
from django.utils.text import Truncator

from support import limits
from support.errors import Conflict, Refused
from support.models import Product, User
from tickets import access, actions
from tickets.attachments.storing import atomic_with_files
from tickets.mail import bounces, relays, robots, threads
from tickets.mail.compose import fullest_text
from tickets.mail.content import Content, content_of
from tickets.mail.reading import Letter, read
from tickets.models import Channel, HandoffReason, IncomingMail, Message

logger = logging.getLogger(__name__)

State = IncomingMail.State
TOO_LARGE = f"The mail is over the limit of {limits.MAIL_BYTES // 2**20} MB."
RECEIVED = "We have your message, and a member of our team will reply."


def receive(*, product: Product, raw: bytes, incomplete: str = "") -> tuple[IncomingMail, bool]:
    """The mail's row, and whether it is new. Nothing that a mail holds makes this raise.

    `incomplete` says why `raw` is only its headers, if it is.
    """
    mail = IncomingMail(product=product, is_whole=not incomplete, fingerprint=hashlib.sha256(raw).hexdigest())
    mail.cause = f"{incomplete} Read it in the mailbox." if incomplete else "Taking it in was interrupted."
    letter = None
    try:
        letter = relays.from_its_writer(read(raw))
        mail.fingerprint = letter.fingerprint
        _label(mail, letter)
    except Exception as error:
        mail.cause = _cause(error)
        with suppress(Exception):
            _label(mail, read(raw, headers_only=True))

    if not _keep(mail, raw):
        return IncomingMail.objects.get(fingerprint=mail.fingerprint), False
    if letter and mail.is_whole:
        _take_or_hold(mail, letter, actor=None)
    return mail, True


def retry(*, mail: IncomingMail, actor: User) -> None:
    """A person has looked, so it is taken in even if it seems to come from a program."""
    access.require_team(actor)
    if not mail.may_be_retried:
        raise Conflict("That mail is on a ticket already." if mail.state == State.TAKEN else mail.cause)
    try:
        with mail.raw.open() as raw:
            letter = relays.from_its_writer(read(raw.read()))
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


def _label(mail: IncomingMail, letter: Letter) -> None:
    mail.sender, mail.subject, mail.header_id = letter.sender, letter.subject[:200], letter.header_id


def _keep(mail: IncomingMail, raw: bytes) -> bool:
    """Whether this is the first copy. It is kept as held, so a crash from here on leaves it in sight."""
    if IncomingMail.objects.filter(fingerprint=mail.fingerprint).exists():
        return False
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
    try:
        with atomic_with_files():
            # Of two people who retry it at once, the second waits here and then finds it taken.
            if untaken.update(decided_by=actor):
                _label(mail, letter)
                mail.decided_by = actor
                _sort(mail, letter)
                mail.save()
    except Exception as error:
        untaken.update(cause=_cause(error))
    mail.refresh_from_db()


def _sort(mail: IncomingMail, letter: Letter) -> None:
    if bounce := bounces.bounce_in(letter):
        bounces.record(mail, bounce)
    elif not mail.decided_by and (cause := robots.why_automatic(letter)):
        mail.state, mail.cause = State.AUTOMATIC, cause
    else:
        message = _take(mail, letter)
        mail.state, mail.cause, mail.message, mail.ticket = State.TAKEN, "", message, message.ticket


def _take(mail: IncomingMail, letter: Letter) -> Message:
    own = relays.own_addresses()
    sender = _sender(letter, own)
    if not mail.decided_by and (cause := robots.why_doubtful(letter, own_addresses=own)):
        raise Refused(cause)
    if len(letter.recipients) > 1:  # a single one is the desk, by whatever alias
        others = [address for address in letter.recipients if address not in {*own, letter.sender}]
        mail.also_to = Truncator(", ".join(others)).chars(300)

    thread, ours = threads.find(letter.references, sender), threads.answered(letter.references)
    content = content_of(letter, is_reply=bool(thread or ours), our_mail=fullest_text(ours) if ours else "")
    return _reply(mail, letter, content, sender, thread) if thread else _open(mail, letter, content, sender)


def _sender(letter: Letter, own_addresses: set[str]) -> User:
    """Always as a customer, whatever their role: From proves nothing."""
    if not letter.sender:
        raise Refused("Its From header does not hold exactly one valid address.")
    if letter.sender in own_addresses:
        raise Refused("It comes from the desk's own address, so an answer would come straight back.")
    sender = User.objects.for_email(letter.sender)
    if not sender.is_active:
        raise Refused("Its sender's account is switched off.")
    return sender


def _reply(
    mail: IncomingMail, letter: Letter, content: Content, sender: User, thread: threads.Thread
) -> Message:
    mail.likeness = robots.reply_likeness(content.body)
    if not mail.decided_by and robots.repeats_itself(mail, thread.ticket):
        raise Refused(
            f"It says what two earlier mails on #{thread.ticket.pk} said, as an auto-responder would."
        )
    message = actions.write_as_customer(
        ticket=thread.ticket,
        actor=sender,
        body=content.body,
        quoted=content.quoted,
        files=content.files,
        channel=Channel.MAIL,
        answers_our_mail=thread.answers_our_mail and not letter.is_relayed,
    )
    if message.ticket != thread.ticket:
        _acknowledge(message)
    return message


def _open(mail: IncomingMail, letter: Letter, content: Content, sender: User) -> Message:
    if sender.on_team and letter.references and not mail.decided_by:
        raise Refused(
            "It is a reply from a staff address. Staff answer in the desk, since From can be forged."
        )
    mail.likeness = robots.likeness(letter, content.body)
    may_be_a_loop = not mail.decided_by and robots.may_be_a_loop(mail)
    ticket = actions.open_ticket(
        actor=sender,
        product=mail.product,
        subject=content.subject,
        body=content.body,
        quoted=content.quoted,
        files=content.files,
        channel=Channel.MAIL,
        for_staff=HandoffReason.MAIL_LOOP if may_be_a_loop else None,
    )
    message = ticket.messages.earliest("id")
    if not may_be_a_loop:
        _acknowledge(message)
    return message


def _acknowledge(first: Message) -> None:
    """Unless the AI is about to answer, or has said that it will not."""
    ticket = first.ticket
    if not ticket.is_with_ai and not access.public_messages(ticket).exclude(pk=first.pk).exists():
        actions.post_notice(ticket=ticket, body=RECEIVED)


def _cause(error: Exception) -> str:
    if isinstance(error, Refused):
        return str(error)[:300]
    logger.error("A mail could not be read.", exc_info=error)
    return f"It could not be read ({type(error).__name__}). The log has the details."
