"""The stored facts that say how the AI's work on a ticket ended, and the one outcome that they add up to."""

from dataclasses import dataclass

from django.db import models
from django.db.models import Case, Exists, OuterRef, Q, QuerySet, Subquery, Value, When
from django.db.models.functions import Coalesce

from agents.models import Phase, Problem, ProblemKind, Session, Status
from agents.models.domains import DIAGNOSIS
from tickets.models import CLOSED_IN_SILENCE, Event, Handler, Party, Ticket
from tickets.models import HandoffReason as Reason


class Outcome(models.TextChoices):
    VERIFIED = "verified"
    RECOVERED = "recovered"
    ANSWERED = "answered"
    CONFIRMED = "confirmed", "Customer-confirmed"
    NOTHING_WRONG = "nothing_wrong", "Nothing wrong"
    WITHDRAWN = "withdrawn"
    SILENT = "silent"
    FOR_REVIEW = "for_review", "Sent for review"
    HANDED_OFF = "handed_off", "Handed off"
    REOPENED = "reopened"
    LINKED = "linked", "Linked to a known issue"
    WITH_AI = "with_ai", "Still with the AI"
    NEVER_WITH_AI = "never_with_ai", "Never with the AI"


MEANINGS = {
    Outcome.VERIFIED: "A check of the customer's system failed before the AI's fix and passed after it.",
    Outcome.RECOVERED: "A check failed and then passed, before any fix of the AI's.",
    Outcome.ANSWERED: "The customer said that the AI's answer to their question helped.",
    Outcome.CONFIRMED: "The customer said that a fix worked. No check could prove it, and their word stood.",
    Outcome.NOTHING_WRONG: "The check never saw the problem, and the customer agreed that all was well.",
    Outcome.WITHDRAWN: "The customer dropped it, or closed it before there was an answer or proof.",
    Outcome.SILENT: "Closed because the customer stopped answering the AI. Nobody knows if it was solved.",
    Outcome.FOR_REVIEW: "The customer said that a fix worked. No check could prove it, so it went to staff.",
    Outcome.HANDED_OFF: "The AI passed it to staff, or they took it. Whatever solved it then is theirs.",
    Outcome.REOPENED: "Resolved by anyone, then reopened by a relapse, or by a reply that disputed it.",
    Outcome.LINKED: "The customer left the AI to wait on a known issue.",
    Outcome.WITH_AI: "The AI is working on it, or waiting for the customer or an approval.",
    Outcome.NEVER_WITH_AI: "Staff had it from the start: a caller's ticket, draft mode or the AI off.",
}
BY_PROOF = [Outcome.VERIFIED, Outcome.RECOVERED]
BY_THEIR_WORD = [Outcome.ANSWERED, Outcome.CONFIRMED, Outcome.NOTHING_WRONG, Outcome.WITHDRAWN]

# With the AI stopped, a new ticket still gets a session, which ends before any worker has claimed it.
_NEVER_BEGAN = Q(fence=0, escalation__reason__in=[Reason.AI_OFF, Reason.KILL_SWITCH, Reason.DRAFT_MODE])
# Staff who have had a ticket still have it, unless they handed it back.
_STAFF_WORK = [Event.Kind.HANDED_BACK, Event.Kind.APPROVED, Event.Kind.REJECTED]


@dataclass(frozen=True)
class Facts:
    ending: str | None  # It is None if the AI had no session on the ticket.
    handler: str
    handoff_reason: str
    resolved_by: str
    reopened_from: str
    is_silent: bool
    was_linked: bool
    staff_helped: bool
    was_ai_resolved: bool  # Staff have not handed it back since.
    has_a_fix: bool
    their_word: str | None  # It is the outcome, should the ticket have ended on the customer's word.

    @property
    def outcome(self) -> Outcome:
        if self.reopened_from:
            return Outcome.REOPENED
        # A new problem on a resolved ticket takes nothing from its proof, unless it goes to staff.
        if self.resolved_by == Party.AI or (self.was_ai_resolved and self.handler == Handler.AI):
            return Outcome.VERIFIED if self.has_a_fix else Outcome.RECOVERED
        if self.ending is None:
            return Outcome.NEVER_WITH_AI
        if self.ending == Reason.UNVERIFIED_FIX:
            return Outcome.FOR_REVIEW
        if self.ending == Status.CANCELLED:
            return self._left_by_customer()
        # A resolved session gets here only if staff have had it since, so the AI cannot claim the ticket.
        has_ended = self.ending in Reason.values or self.ending == Status.RESOLVED
        return Outcome.HANDED_OFF if has_ended else Outcome.WITH_AI

    @property
    def needed_staff(self) -> bool:
        return self.handler == Handler.HUMAN or self.staff_helped

    @property
    def reason(self) -> Reason:
        """A ticket can also reach staff after its session has ended, such as from the spam list."""
        if self.ending in Reason.values:
            return Reason(self.ending)
        return Reason(self.handoff_reason or Reason.TAKEN_OVER)

    def _left_by_customer(self) -> Outcome:
        if self.handler == Handler.AI and self.is_silent:
            return Outcome.SILENT
        if self.handler == Handler.HUMAN and self.was_linked:
            return Outcome.LINKED
        went_to_staff = self.handler == Handler.HUMAN and self.handoff_reason
        if self.resolved_by == Party.CUSTOMER and not went_to_staff:
            return Outcome(self.their_word or Outcome.WITHDRAWN)
        return Outcome.HANDED_OFF


def with_facts(tickets: QuerySet[Ticket]) -> QuerySet:
    """Annotates the tickets with those fields of `Facts` that a ticket does not store."""
    sessions = Session.objects.filter(ticket=OuterRef("pk"), agent=DIAGNOSIS)
    latest = sessions.exclude(_NEVER_BEGAN).annotate(how=ending_of()).order_by("-id")
    handed_back = Session.objects.filter(
        ticket=OuterRef("ticket"), trigger=Session.Trigger.HANDED_BACK, pk__gt=OuterRef("pk")
    )
    by_staff = Event.objects.filter(ticket=OuterRef("pk"), actor_role=Party.STAFF)
    problems = Problem.objects.filter(session__ticket=OuterRef("pk"), session__agent=DIAGNOSIS)
    return tickets.annotate(
        ending=Subquery(latest.values("how")[:1]),
        is_silent=closed_in_silence("pk"),
        was_linked=linked("pk"),
        staff_helped=Exists(by_staff.filter(kind__in=_STAFF_WORK)),
        was_ai_resolved=Exists(sessions.filter(~Exists(handed_back), status=Status.RESOLVED)),
        has_a_fix=Exists(problems.filter(phase=Phase.PROVEN)),
        their_word=_their_word(problems),
    )


def _their_word(problems: QuerySet[Problem]) -> Case:
    """Of several problems, the one that rests most on the customer's word names the ticket's outcome."""
    confirmed = problems.filter(phase=Phase.CONFIRMED)
    return Case(
        When(~Q(resolved_by=Party.CUSTOMER), then=None),
        When(Exists(confirmed.filter(kind=ProblemKind.FAULT)), then=Value(Outcome.CONFIRMED.value)),
        When(Exists(confirmed), then=Value(Outcome.ANSWERED.value)),
        When(Exists(problems.filter(phase=Phase.NOTHING_WRONG)), then=Value(Outcome.NOTHING_WRONG.value)),
        output_field=models.CharField(),
    )


def ending_of(session: str = "") -> Coalesce:
    """A session's ending is its hand-off reason, or else its status."""
    prefix = session and f"{session}__"
    return Coalesce(f"{prefix}escalation__reason", f"{prefix}status")


def closed_in_silence(ticket: str) -> Exists:
    return Exists(Ticket.objects.filter(CLOSED_IN_SILENCE, pk=OuterRef(ticket)))


def linked(ticket: str) -> Exists:
    return Exists(Event.objects.filter(ticket=OuterRef(ticket), kind=Event.Kind.LINKED))
