"""Contact forms and group addresses pass on someone else's words, and name that person in Reply-To."""

import re
from dataclasses import replace

from django.conf import settings

from tickets.mail.headers import address_in, addresses_in, domain_of, name_in
from tickets.mail.reading import Letter
from tickets.mail.robots import UNATTENDED
from tickets.models import Mailbox

LONGEST_FORM = 10_000
FORM = re.compile(
    r"((contact|web)?[._-]?forms?([._-]?(submissions?|responses?|mail(er)?))?"
    r"|notifications?|submissions?|website|wordpress|www(-data)?)@"
)
SHARED_MAILBOX = re.compile(r"(info|contact|kontakt|hello|office|mail|admin|sales|support)@")
# A desk with an address at one of these shares its domain with strangers.
PUBLIC_PROVIDER = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|yahoo|icloud|aol|gmx|web|proton(mail)?|fastmail|zoho|yandex|mail"
    r"|qq|163)\.(\w{2,3}\.)?\w{2,3}"
)


def own_addresses() -> set[str]:
    return {*addresses_in(settings.DEFAULT_FROM_EMAIL), *Mailbox.objects.values_list("address", flat=True)}


def from_its_writer(letter: Letter) -> Letter:
    """Only a form's or group's Reply-To is believed: no mail server checks it, as it can check From."""
    reply_to, own = letter.mime.get("Reply-To", ""), own_addresses()
    writer = address_in(reply_to)
    if not writer or writer in own or writer == letter.sender:
        return letter
    is_from_company = any(_is_one_company(letter.sender, address) for address in own)
    may_be_our_form = is_from_company and not letter.references
    relayed = replace(
        letter,
        sender=writer,
        sender_name=name_in(reply_to),
        is_relayed=True,
        is_from_our_form=may_be_our_form and not letter.header("List-Id"),
    )
    if letter.sender in own:
        return relayed
    # A form answers no mail, so it joins no ticket.
    is_from_a_form = _is_from_a_form(letter, writer, may_be_ours=may_be_our_form)
    return replace(relayed, references=[]) if is_from_a_form else letter


def _is_from_a_form(letter: Letter, writer: str, *, may_be_ours: bool) -> bool:
    # A shop's receipt names that shop's own desk.
    names_an_outsider = domain_of(writer) != domain_of(letter.sender)
    if names_an_outsider and (FORM.match(letter.sender) or UNATTENDED.match(letter.sender)):
        return True
    if not may_be_ours:
        return False
    if re.search(rf"(?<![\w.-]){re.escape(writer)}", letter.text[:LONGEST_FORM], re.IGNORECASE):
        return True
    # What is left may be a colleague who wants answers at their team's address, or at home.
    has_same_name = writer.partition("@")[0] == letter.sender.partition("@")[0]
    return names_an_outsider and (not has_same_name or bool(SHARED_MAILBOX.match(writer)))


def _is_one_company(address: str, other: str) -> bool:
    """Whether they share a domain, or one's domain is inside the other's."""
    outer, inner = sorted([domain_of(address), domain_of(other)], key=len)
    return f".{inner}".endswith(f".{outer}") and not PUBLIC_PROVIDER.fullmatch(outer)
