"""What the desk already has, and a mail may therefore be quoting."""

from django.conf import settings
from django.db.models import Q

from support.languages import offered
from tickets.access import ANY_CUSTOMER, note_filter
from tickets.mail import relays, threads
from tickets.mail.body import READ_CHARACTERS
from tickets.mail.compose import fullest_text
from tickets.mail.our_words import find_footers, footer_languages
from tickets.mail.quoting import EarlierMessages
from tickets.mail.reading import Letter
from tickets.models import Message, Party, Ticket

MOST_MESSAGES = 30


def earlier_messages(letter: Letter, ticket: Ticket | None) -> EarlierMessages | None:
    """Returns None if the mail quotes nothing of the desk's. Its quote may then be its whole point."""
    answered = threads.answered(letter.references)
    if ticket or answered:
        tickets = [each for each in (ticket, answered and answered.ticket) if each]
        related = Q(ticket__in=tickets) | Q(ticket__follow_ups__in=tickets)
    elif find_footers(letter.text[:READ_CHARACTERS]):
        # It has lost its references, or is a forward. Their own words may be new to the ticket it opens.
        related = Q(ticket__requester__email=letter.sender) & ~Q(author_role=Party.CUSTOMER)
    else:
        return None
    public = Message.objects.filter(related, note_filter(ANY_CUSTOMER)).select_related("ticket", "author")
    messages = {*public.distinct().order_by("-pk")[:MOST_MESSAGES], *filter(None, [answered])}
    in_order = sorted(messages, key=lambda message: message.pk)
    # A mail may be older than its ticket's language, or than a change of it.
    languages = {settings.LANGUAGE_CODE, *footer_languages(letter.text[:READ_CHARACTERS])}
    sent = (
        fullest_text(message, language)
        for message in in_order
        if message.author_role != Party.CUSTOMER
        for language in sorted({*languages, offered(message.ticket.language)})
    )
    return EarlierMessages(
        sent=list(dict.fromkeys(sent)),
        received=[message.body for message in in_order if message.author_role == Party.CUSTOMER],
        own_addresses=relays.own_addresses(),
        customer_address=letter.sender,
    )
