from django.db.models import QuerySet

from support import limits
from support.models import User
from tickets import access, terms
from tickets.models import Ticket

MOST_WORDS = 12
MOST_CHARACTERS = 1000


def matching(tickets: QuerySet[Ticket], text: str, *, user: User) -> QuerySet[Ticket]:
    """Tickets in which every word is the number, the requester's address, or in text the user may read."""
    typed = limits.UNSTORABLE.sub(" ", text[:MOST_CHARACTERS]).split()
    words = [word for word in dict.fromkeys(typed) if terms.to_find(word)]
    if typed and not words:
        return tickets.none()
    for word in words[:MOST_WORDS]:
        found = access.searchable_entries(user).filter(terms__has_all=terms.to_find(word)).values("ticket")
        if "@" in word:
            # A union, because OR would keep PostgreSQL from starting with the index.
            found = found.union(Ticket.objects.filter(requester__email=word.lower()).values("pk"), all=True)
        tickets = tickets.filter(pk__in=found)
    return tickets
