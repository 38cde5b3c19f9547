"""A customer's other tickets about the same product, as far as a model may be shown them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db.models import Case, Exists, Expression, OuterRef, Q, Value, When
from django.utils import timezone

from agents.grounding.conversation import PromptMessage
from agents.grounding.digest import digest
from agents.models import Diagnosis
from agents.reasoners.base import Section
from agents.reasoners.prompt_text import describe_date
from support.models import User
from tickets import access
from tickets.models import STRANGERS_WORDS, Channel, Message, Party, Ticket

RECENT = timedelta(days=90)
MOST_TICKETS = 5
ROOM = 8000  # All of their messages share this many characters.


@dataclass(frozen=True)
class EarlierTicket:
    ticket: Ticket
    is_followed_up: bool  # The current ticket follows it up, directly or through one other.
    subject: str
    messages: list[PromptMessage]
    advice_failed_up_to: int  # The AI read a reply as "it did not help" after this many of `messages`.

    @property
    def problem(self) -> str:
        """Returns the subject and the customer's first message."""
        written = [each.text for each in self.messages if each.author == Party.CUSTOMER]
        return "\n".join([self.subject, *written[:1]])


def earlier_tickets(customer: User, *, product_id: int, besides: Ticket | None = None) -> list[EarlierTicket]:
    """The tickets that `besides` follows up come first, however old, and then the most recently active."""
    # This runs on every turn, so it drops the joins that pages need, and has a subquery only for a follow-up.
    own = access.own_tickets(customer).select_related(None).filter(product=product_id)
    own = own.exclude(pk=besides.pk) if besides else own
    steps_back: Expression = Value(3)
    if besides and besides.follows_id:
        before_that = own.filter(pk=besides.follows_id).values("follows")
        steps_back = Case(When(pk=besides.follows_id, then=1), When(pk__in=before_that, then=2), default=3)
    wanted = Q(steps_back__lt=3) | Q(updated_at__gt=timezone.now() - RECENT)
    # Anyone can leave a ticket for any address, and our answers on it repeat what they wrote.
    wanted &= ~STRANGERS_WORDS
    ranked = own.annotate(steps_back=steps_back).filter(wanted).order_by("steps_back", "-updated_at", "-id")
    if not (tickets := list(ranked[:MOST_TICKETS])):
        return []

    did_not_help = Diagnosis.objects.filter(
        session__ticket=OuterRef("ticket"), reading="not_helped", created_at__gt=OuterRef("created_at")
    )
    messages = access.public_messages_of(tickets).exclude(author_role=Party.SYSTEM)
    threads = defaultdict(list)
    for message in messages.annotate(did_not_help=Exists(did_not_help)).defer("html", "quoted"):
        threads[message.ticket_id].append(message)
    return [_earlier(each, threads[each.pk], is_followed_up=each.steps_back < 3) for each in tickets]


def _earlier(ticket: Ticket, thread: Sequence[Message], *, is_followed_up: bool) -> EarlierTicket:
    # Anyone can send mail in a customer's name, and such words must not steer the tools on their account.
    # A signed-in reply to a ticket vouches for it, as it does while the ticket is open.
    is_vouched_for = ticket.identity_confirmed or is_followed_up
    thread = [each for each in thread if is_vouched_for or each.author_id != ticket.requester_id]
    return EarlierTicket(
        ticket,
        is_followed_up,
        subject=ticket.subject if is_vouched_for or ticket.channel != Channel.MAIL else "",
        messages=[PromptMessage.of(each) for each in thread],
        advice_failed_up_to=sum(vars(each)["did_not_help"] for each in thread),
    )


def describe_history(history: list[EarlierTicket]) -> list[Section]:
    described, room = [], ROOM
    for done, each in enumerate(history):
        left = len(history) - done
        messages = digest(each.messages, room=room // (min(left, 2) if each.is_followed_up else left))
        room -= sum(map(len, messages))
        described.append(
            {
                "subject": each.subject or None,
                "opened": describe_date(each.ticket.created_at),
                "status": each.ticket.status,
                "followed_up_now": each.is_followed_up,
                "messages": messages,
            }
        )
    return [Section("untrusted_earlier_tickets", described)] if described else []


def customers_words(history: list[EarlierTicket]) -> list[PromptMessage]:
    """What the desk said then may be out of date, so only the customer's words are a source for a figure."""
    return [each for past in reversed(history) for each in past.messages if each.author == Party.CUSTOMER]
