"""The stored facts that say how the AI's work on a ticket ended, and the one outcome that they add up to."""

from dataclasses import dataclass

from django.db import models
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce

from agents.models import Session, Status
from agents.models.domains import DIAGNOSIS
from tickets.models import CLOSED_IN_SILENCE, Event, Handler, Party, Ticket
from tickets.models import HandoffReason as Reason


class Outcome(models.TextChoices):
    VERIFIED = "verified"
    CONFIRMED = "confirmed", "Customer-confirmed"
    CUSTOMER_CLOSED = "customer_closed", "Customer-closed"
    SILENT = "silent"
    HANDED_OFF = "handed_off", "Handed off"
    REOPENED = "reopened"
    LINKED = "linked", "Linked to a known issue"
    WITH_AI = "with_ai", "Still with the AI"
    NEVER_WITH_AI = "never_with_ai", "Never with the AI"


MEANINGS = {
    Outcome.VERIFIED: "A check of the customer's system failed before the AI's fix and passed after it.",
    Outcome.CONFIRMED: "The customer told the AI that it works, and no check could prove it.",
    Outcome.CUSTOMER_CLOSED: "The customer pressed “That solved it” or closed it, helped by the AI or not.",
    Outcome.SILENT: "Closed because the customer stopped answering the AI. Nobody knows if it was solved.",
    Outcome.HANDED_OFF: "The AI passed it to staff, or they took it. Whatever solved it then is theirs.",
    Outcome.REOPENED: "Resolved by anyone, then reopened by a reply that staff did not dismiss as thanks.",
    Outcome.LINKED: "The customer left the AI to wait on a known issue.",
    Outcome.WITH_AI: "The AI is working on it, or waiting for the customer or an approval.",
    Outcome.NEVER_WITH_AI: "Staff had it from the start: a caller's ticket, draft mode or the AI off.",
}

# With the AI stopped, a new ticket still gets a session, which ends before any worker has claimed it.
_NEVER_BEGAN = Q(fence=0, escalation__reason__in=[Reason.AI_OFF, Reason.KILL_SWITCH, Reason.DRAFT_MODE])


@dataclass(frozen=True)
class Facts:
    ending: str | None  # It is None if the AI had no session on the ticket.
    handler: str
    resolved_by: str
    is_silent: bool
    was_linked: bool
    reopened_from: str

    @property
    def outcome(self) -> Outcome:
        if self.reopened_from:
            return Outcome.REOPENED
        if self.resolved_by == Party.AI:
            return Outcome.VERIFIED
        if self.ending is None:
            return Outcome.NEVER_WITH_AI
        if self.ending == Reason.UNVERIFIED_FIX:
            return Outcome.CONFIRMED
        if self.ending == Status.CANCELLED:
            return self._left_by_customer()
        # A resolved session gets here only if staff have written since, so the AI cannot claim the ticket.
        has_ended = self.ending in Reason.values or self.ending == Status.RESOLVED
        return Outcome.HANDED_OFF if has_ended else Outcome.WITH_AI

    @property
    def handoff_reason(self) -> Reason:
        """Staff who write on a finished ticket take it over with no session to end."""
        return Reason(self.ending) if self.ending in Reason.values else Reason.TAKEN_OVER

    def _left_by_customer(self) -> Outcome:
        if self.handler == Handler.AI and self.is_silent:
            return Outcome.SILENT
        if self.handler == Handler.HUMAN and self.was_linked:
            return Outcome.LINKED
        return Outcome.CUSTOMER_CLOSED if self.resolved_by == Party.CUSTOMER else Outcome.HANDED_OFF


def with_facts(tickets: QuerySet[Ticket]) -> QuerySet:
    """Annotates the tickets with those fields of `Facts` that a ticket does not store."""
    sessions = Session.objects.filter(ticket=OuterRef("pk"), agent=DIAGNOSIS).exclude(_NEVER_BEGAN)
    return tickets.annotate(
        ending=Subquery(sessions.annotate(how=ending_of()).order_by("-id").values("how")[:1]),
        is_silent=closed_in_silence("pk"),
        was_linked=linked("pk"),
    )


def ending_of(session: str = "") -> Coalesce:
    """A session's ending is its hand-off reason, or else its status."""
    prefix = session and f"{session}__"
    return Coalesce(f"{prefix}escalation__reason", f"{prefix}status")


def closed_in_silence(ticket: str) -> Exists:
    return Exists(Ticket.objects.filter(CLOSED_IN_SILENCE, pk=OuterRef(ticket)))


def linked(ticket: str) -> Exists:
    return Exists(Event.objects.filter(ticket=OuterRef(ticket), kind=Event.Kind.LINKED))
