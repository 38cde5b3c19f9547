import re

from django.db.models import BigIntegerField, Case, F, QuerySet, When

from support import limits
from support.models import User
from tickets import access, terms
from tickets.models import SearchEntry, Ticket

MOST_WORDS = 12
MOST_CHARACTERS = 1000
ABOVE_ANY_ID = 2**62

_NUMBER = re.compile(r"#?(\d{1,18})")
_NAMED_ADDRESS = re.compile(r"(?P<name>[^<>]+)<(?P<address>[^<>\s]+@[^<>\s]+)>[,;]?")
_MAILTO = re.compile(r"\bmailto:", re.IGNORECASE)


def matching(tickets: QuerySet[Ticket], text: str, *, user: User) -> QuerySet[Ticket]:
    """The tickets in which every word appears in something that the user may read.

    A search for a number alone adds `search_rank` and orders by it, which puts that ticket first.
    """
    text = _cleaned(text)
    typed = _without_mail_syntax(text).split()
    words = [word for word in dict.fromkeys(typed) if terms.to_find(word)]
    if text and not words:
        return tickets.none()
    for word in words[:MOST_WORDS]:
        found = SearchEntry.objects.filter(access.note_filter(user), terms__has_all=terms.to_find(word))
        tickets = tickets.filter(pk__in=found.values("ticket"))
    if (number := number_in(text)) is not None:
        rank = Case(When(pk=number, then=ABOVE_ANY_ID), default=F("pk"), output_field=BigIntegerField())
        return tickets.annotate(search_rank=rank).order_by("-search_rank")
    return tickets


def number_in(text: str) -> int | None:
    """The number that a search consists of, if it does."""
    found = _NUMBER.fullmatch(_cleaned(text))
    return int(found[1]) if found else None


def _cleaned(text: str) -> str:
    return limits.UNSTORABLE.sub(" ", text[:MOST_CHARACTERS]).strip()


def _without_mail_syntax(text: str) -> str:
    """Of a pasted `Ann Lee <ann@example.com>` only the address counts: the desk may know her by no name.

    Words that start in lower case or with a digit are taken for a search among that customer's tickets.
    """
    pasted = _NAMED_ADDRESS.fullmatch(text)
    if pasted and not (text[0].islower() or text[0].isdigit()):
        text = pasted["address"]
    return _MAILTO.sub(" ", text)
