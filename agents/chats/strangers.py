"""The AI's part in serving strangers: their daily allowance, and what becomes of their chats."""

from django.db.models import Q

from agents.models import Session
from policies.models import AskSettings
from support.errors import TooFast
from support.models import User
from tickets.strangers import quotas

USES = "uses of the AI"


class AllowanceSpent(TooFast):
    """A stranger gets no more of the AI today."""


def daily_cap(caps: AskSettings) -> quotas.Quota:
    return quotas.Quota(USES, "all strangers", caps.all_strangers_daily)


def spend_allowance(stranger: User) -> bool:
    """Counts an answer, a chat, a draft or a ticket as it starts. Its own budget then bounds its cost."""
    caps = AskSettings.current()
    of_visitor = quotas.of_visitor(
        USES, stranger, most=caps.stranger_daily, most_of_network=caps.stranger_network_daily
    )
    return quotas.take(*of_visitor, daily_cap(caps))


def move_chats(*, stranger: User, customer: User) -> None:
    """A running step reads its chat afresh under the session's lock, so it goes on for the customer."""
    chats = stranger.chats.values("pk")
    list(Session.objects.select_for_update(no_key=True).filter(pk__in=chats).order_by("pk").values("pk"))
    stranger.chats.filter(Q(ticket=None) | Q(ticket__requester=customer)).update(customer=customer)
