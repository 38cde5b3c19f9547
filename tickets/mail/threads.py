"""Which ticket a mail belongs to. Subjects play no part: anyone can type a ticket's number.

Our Message-IDs are signed. From can be forged, but a mail that names one of them comes from someone who has
seen what we sent to the customer.
"""

import re
from collections.abc import Iterable
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import QuerySet
from django.utils.crypto import constant_time_compare, salted_hmac

from support.models import Product, User
from support.prepared import prepared
from tickets import access
from tickets.mail.reading import Letter
from tickets.models import IncomingMail, Message, Party, Status, Ticket

OUR_ID = re.compile(
    r"<(?:message-(?P<message>[0-9]{1,18})\.)?ticket-(?P<ticket>[0-9]{1,18})\.(?P<signature>[0-9a-f]{20})@"
)
TICKET_TAG = re.compile(r"\[#[0-9]+\]")
MOST_REFERENCES = 10


def header_id(name: str) -> str:
    return f"<{name}@{urlsplit(settings.SITE_URL).hostname}>"


def headers_for(message: Message) -> dict[str, str]:
    """The ticket's own id is always among the references, since some providers replace the Message-ID."""
    ticket = message.ticket
    thread = f"ticket-{ticket.pk}.{_signature(ticket)}"
    earlier = _ids_before(ticket.pk, message.pk)
    # A mail program takes the first for the thread's root, and the last for the parent.
    root, recent = earlier[:1], earlier[1:][-MOST_REFERENCES:]
    references = [*root, header_id(thread), *recent] if recent else [header_id(thread), *root]
    return {
        "Message-ID": header_id(f"message-{message.pk}.{thread}"),
        "In-Reply-To": references[-1],
        "References": " ".join(references),
    }


@prepared
def _ids_before(ticket_id: int, message_id: int) -> QuerySet[IncomingMail, str]:
    theirs = IncomingMail.objects.filter(ticket=ticket_id, message__lt=message_id).exclude(header_id="")
    return theirs.order_by("message").values_list("header_id", flat=True)


def signed_for(ids: Iterable[str]) -> dict[str, Ticket]:
    """Maps each of the ids that we signed to its ticket."""
    claims = [claim for claim in map(OUR_ID.match, ids) if claim]
    tickets = Ticket.objects.in_bulk({int(claim["ticket"]) for claim in claims})
    return {
        claim.string: ticket
        for claim in claims
        if (ticket := tickets.get(int(claim["ticket"])))
        and constant_time_compare(claim["signature"], _signature(ticket))
    }


def find(letter: Letter, product: Product) -> tuple[Ticket | None, bool]:
    """Returns the sender's nearest ticket, preferring this product's, and whether they name our mail."""
    references, sender = letter.references, User.objects.filter(email=letter.sender).first()
    if not (references and sender):
        return None, False
    ours = {key: ticket for key, ticket in signed_for(references).items() if ticket.requester_id == sender.pk}
    earlier = IncomingMail.objects.filter(header_id__in=references, ticket__requester=sender)
    theirs = earlier.exclude(message=None).select_related("ticket").order_by("-id")
    leads = [*ours.items(), *((mail.header_id, mail.ticket) for mail in theirs if mail.ticket)]
    if not leads:
        return None, False
    _, ticket = min(leads, key=lambda lead: (lead[1].product_id != product.pk, references.index(lead[0])))
    # Or each further reply to a closed ticket's mail would open one more.
    while ticket.status == Status.CLOSED and (later := ticket.follow_ups.filter(requester=sender).last()):
        ticket = later
    return ticket, bool(ours)


def answers_ours(letter: Letter) -> bool:
    """Whether the mail looks like an answer to ours. Anyone can forge these signs."""
    return bool(TICKET_TAG.search(letter.subject) or any(map(OUR_ID.match, letter.references)))


def answered(references: list[str]) -> Message | None:
    """Finds the message of ours that a mail answers, or the ticket's latest if its id was replaced."""
    for reference, ticket in signed_for(references).items():
        mailed = access.public_messages(ticket).exclude(author_role=Party.CUSTOMER)
        named = OUR_ID.findall(reference)[0][0]
        return (mailed.filter(pk=named) if named and reference == references[0] else mailed).last()
    return None


def last_seen(references: list[str], ticket: Ticket) -> Message | None:
    """Finds the newest of our mails on the ticket that the sender has certainly had. It never guesses."""
    claims = [claim for claim in map(OUR_ID.match, references) if claim and claim["message"]]
    named = [
        each["message"] for each in claims if constant_time_compare(each["signature"], _signature(ticket))
    ]
    return _mailed.first(ticket.pk, max(map(int, named))) if named else None


@prepared
def _mailed(ticket_id: int, message_id: int) -> QuerySet[Message]:
    return Message.objects.filter(ticket=ticket_id, pk=message_id, mail__isnull=False)


def _signature(ticket: Ticket) -> str:
    # The opening time keeps ids apart from those of an earlier database.
    return salted_hmac("mail thread", f"{ticket.pk}.{ticket.created_at:%Y%m%d%H%M%S%f}").hexdigest()[:20]
