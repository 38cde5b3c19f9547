from django.db.models import Exists, OuterRef, Q, QuerySet

from support.models import User
from tickets import access
from tickets.models import Ticket

MOST_WORDS = 12
MOST_CHARACTERS = 1000  # SQLite raises on a very long pattern


def matching(tickets: QuerySet[Ticket], text: str, *, user: User) -> QuerySet[Ticket]:
    """Tickets with every word in the subject, the requester's address or a message the user may read."""
    messages = access.visible_messages(user).filter(ticket=OuterRef("pk"))
    for word in text[:MOST_CHARACTERS].split()[:MOST_WORDS]:
        found = Q(subject__icontains=word) | Q(requester__email=word.lower())
        if (number := word.removeprefix("#")).isdecimal() and len(number) < 18:
            found |= Q(pk=int(number))
        tickets = tickets.filter(found | Exists(messages.filter(body__icontains=word)))
    return tickets
