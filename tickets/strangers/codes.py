"""A stranger proves an address with a mailed code. It needs no cookie, and signs nobody in to the portal."""

import logging
import re
import unicodedata
from datetime import timedelta
from typing import Any

from allauth.account.adapter import get_adapter
from allauth.mfa.utils import is_mfa_enabled
from django.core.mail import EmailMessage
from django.db import transaction
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac
from django.utils.translation import gettext as _

from support import limits
from support.database import release_database
from support.errors import Refused, TooFast, Unavailable
from support.models import Product, User
from tickets.mail.compose import AUTOMATIC
from tickets.models import AddressCode
from tickets.strangers import quotas
from tickets.strangers.addresses import clean_address
from tickets.strangers.adoption import adopt

logger = logging.getLogger(__name__)

LIFETIME = timedelta(minutes=10)
MOST_TRIES = 3
JUST_SENT = timedelta(seconds=30)  # A second press must not void the code that is on its way.


def waiting_code(stranger: User) -> AddressCode | None:
    codes = AddressCode.objects.filter(sent_at__gt=timezone.now() - LIFETIME, tries__lt=MOST_TRIES)
    return codes.filter(stranger=stranger).first()


def send_code(*, actor: User, email: str, product: Product) -> None:
    """Mails in the active language, and not by the outbox, whose mails staff can read.

    An address that cannot be confirmed is mailed too, with no code, so the answer takes just as long.
    """
    email, code = clean_address(email), get_adapter().generate_login_code()
    if not _store(actor, email, code):
        return
    context = {"product": product, "code": code if _may_confirm(email) else ""}
    subject = " ".join(_render("subject", context).split())
    release_database()  # The mail server may be slow.
    try:
        EmailMessage(subject, _render("message", context), to=[email], headers=AUTOMATIC).send()
    except (OSError, ValueError) as error:
        logger.error("A visitor's code could not be mailed; check EMAIL_URL: %s", type(error).__name__)
        AddressCode.objects.filter(stranger=actor).delete()
        raise Unavailable(_("We could not send your code just now. Please try again shortly.")) from error


def confirm_address(*, actor: User, code: str) -> User:
    """Returns the customer that the stranger has become. A wrong code is refused, and still counts."""
    with transaction.atomic():
        _lock(actor)
        waiting = waiting_code(actor)
        if waiting is None:
            raise Refused(_("That code has expired. Ask for a new one."))
        is_right = constant_time_compare(waiting.digest, _digest(code)) and _may_confirm(waiting.email)
        waiting.tries += 1
        waiting.save()
    if not is_right:
        if waiting.tries < MOST_TRIES:
            raise Refused(_("That code is not right. Check it, and try again."))
        raise Refused(_("That code is not right either. Ask for a new one."))
    customer = User.objects.for_email(waiting.email)
    adopt(stranger=actor, customer=customer)
    return customer


@transaction.atomic
def _store(stranger: User, email: str, code: str) -> bool:
    """Returns False if a code has only just gone to that address."""
    _lock(stranger)
    earlier, now = waiting_code(stranger), timezone.now()
    if earlier and earlier.email == email and earlier.sent_at > now - JUST_SENT:
        return False
    of_visitor = quotas.of_visitor(
        "codes", stranger, most=limits.CODES_A_STRANGER, most_of_network=limits.CODES_A_NETWORK
    )
    of_address = quotas.of_address("codes", email, most=limits.CODES_AN_ADDRESS)
    if not quotas.take(*of_visitor, *quotas.with_shares(of_address, stranger)):
        raise TooFast(_("We cannot send more codes today. You can still open a ticket."))
    AddressCode(stranger=stranger, email=email, digest=_digest(code), sent_at=now).save()
    return True


def _lock(stranger: User) -> None:
    User.objects.select_for_update(no_key=True).get(pk=stranger.pk)


def _may_confirm(email: str) -> bool:
    """A mailed code alone opens neither a colleague's account nor one that has a second factor."""
    user = User.objects.filter(email=email).first()
    return user is None or (user.is_active and not user.on_team and not is_mfa_enabled(user))


def _digest(code: str) -> str:
    """Letter case, dashes, spaces and a Japanese keyboard's wide letters make no difference."""
    plain = re.sub("[^A-Z0-9]", "", unicodedata.normalize("NFKC", code).upper())
    return salted_hmac("address code", plain, algorithm="sha256").hexdigest()


def _render(part: str, context: dict[str, Any]) -> str:
    return render_to_string(f"strangers/code_{part}.txt", context)
