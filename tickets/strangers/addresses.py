"""Decides what becomes of an address that a stranger types."""

from django.utils.translation import gettext as _

from support import limits
from support.errors import Refused, TooFast
from support.models import Product, User
from support.visits.identity import is_address
from tickets import extensions
from tickets.mail.relays import own_addresses
from tickets.models import HandoffReason
from tickets.strangers import quotas


def clean_address(typed: str) -> str:
    """No mail reaches the domain .invalid, which is where strangers' own placeholders are."""
    email = typed.strip().lower()
    if not is_address(email) or email.endswith(".invalid"):
        raise Refused(_("Enter the email address at which we can reach you."))
    return email


def take_address(
    *, stranger: User, typed: str, product: Product, for_staff: HandoffReason | None
) -> tuple[User, HandoffReason | None]:
    """Counts a stranger's new ticket. Returns whose it is, and the reason if the AI is not to get it."""
    email = clean_address(typed)
    of_visitor = quotas.of_visitor(
        "tickets", stranger, most=limits.TICKETS_A_STRANGER, most_of_network=limits.TICKETS_A_NETWORK
    )
    of_address = quotas.of_address("tickets", email, most=limits.TICKETS_AN_ADDRESS)
    if not quotas.take(*of_visitor, *quotas.with_shares(of_address, stranger)):
        raise TooFast(_no_more_tickets(product))
    # The AI's allowance is spent before the address is looked up, so what is left says nothing of it.
    may_mail = quotas.take(quotas.of_address("answers", email, most=limits.ANSWERED_TICKETS_AN_ADDRESS))
    if not (may_mail and (for_staff or all(each.serves(stranger) for each in extensions.installed()))):
        for_staff = HandoffReason.STRANGER_LIMIT
    requester = User.objects.for_email(email)
    if not requester.is_active or email in own_addresses():
        for_staff = HandoffReason.BARRED_ADDRESS
    return requester, for_staff


def _no_more_tickets(product: Product) -> str:
    refusal = _("We cannot take more tickets from an unconfirmed address today. Confirm yours to send this.")
    mailbox = getattr(product, "mailbox", None)
    if mailbox and mailbox.enabled:
        return " ".join([refusal, _("You can also write to %(address)s.") % {"address": mailbox.address}])
    return refusal
