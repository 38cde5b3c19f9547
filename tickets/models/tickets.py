from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models, transaction
from django.db.models import Q
from django.db.models.signals import post_save
from django.dispatch import receiver
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from support import languages, limits
from support.models import Category, Product, User
from support.visits import visit_of
from tickets import terms
from tickets.models.search import Searched, SearchEntry

if TYPE_CHECKING:
    from tickets.models.ratings import Rating


class Status(models.TextChoices):
    OPEN = "open"
    WAITING = "waiting"
    RESOLVED = "resolved"
    CLOSED = "closed"


UNFINISHED = [Status.OPEN, Status.WAITING]


class Handler(models.TextChoices):
    AI = "ai", "AI"
    HUMAN = "human"


class Party(models.TextChoices):
    CUSTOMER = "customer"
    STAFF = "staff"
    AI = "ai", "AI"
    SYSTEM = "system"


class Priority(models.IntegerChoices):
    LOW = 1
    NORMAL = 2
    HIGH = 3
    URGENT = 4


class HandoffReason(models.TextChoices):
    """Why staff have a ticket rather than the AI."""

    LOW_CONFIDENCE = "low_confidence", "Low confidence"
    NO_KNOWLEDGE = "no_knowledge", "No articles for this product"
    UNGROUNDED = "ungrounded", "Answer not backed by an article"
    QUESTIONS_EXHAUSTED = "questions_exhausted", "Still unclear after questions"
    SOLUTIONS_EXHAUSTED = "solutions_exhausted", "Solutions did not help"
    RUNBOOK_EXHAUSTED = "runbook_exhausted", "Runbook did not help"
    RUNBOOK_HAND_OFF = "runbook_hand_off", "The runbook sends it to a person"
    REQUIREMENT_UNMET = "requirement_unmet", "A tool's rule forbids the action"
    MISSING_VALUE = "missing_value", "A value that was needed is missing"
    TOOL_FAILED = "tool_failed", "A tool failed"
    APPROVAL_REJECTED = "approval_rejected", "Action rejected"
    APPROVAL_EXPIRED = "approval_expired", "Approval expired"
    VERIFICATION_FAILED = "verification_failed", "Check still fails"
    UNVERIFIED_FIX = "unverified_fix", "Customer says fixed; not verified"
    NOTHING_TO_FIX = "nothing_to_fix", "Check already passes; nothing changed"
    HUMAN_REQUESTED = "human_requested", "Customer asked for a person"
    UPSET = "upset", "Customer is upset"
    MODEL_REQUESTED = "model_requested", "AI asked for a person"
    PROVIDER_FAILED = "provider_failed", "Model unavailable"
    UNUSABLE_OUTPUT = "unusable_output", "Model's answer unusable"
    BUDGET_EXHAUSTED = "budget_exhausted", "Budget used up"
    POLICY = "policy", "Always a person, by policy"
    OTHER_PROBLEMS = "other_problems", "Other problems remain"
    KILL_SWITCH = "kill_switch", "Kill switch"
    AI_OFF = "ai_off", "AI off for this product"
    DRAFT_MODE = "draft_mode", "Draft mode"
    DRAFTED = "drafted", "Reply drafted"  # ends a drafting session, and is never a ticket's reason
    SOLVED_FOR_ONE = "solved_for_one", "Known issue, solved for its own customer"
    TAKEN_OVER = "taken_over", "Taken over by staff"
    INTERNAL_ERROR = "internal_error", "Internal error"
    # No session escalates for these.
    OPENED_BY_STAFF = "opened_by_staff", "Opened for a caller"
    MAIL_LOOP = "mail_loop", "May be a mail loop; not answered"
    IMPORTED = "imported", "Imported from the mailbox"
    REOPENED = "reopened", "Reopened by a reply"
    RELAPSED = "relapsed", "Proven fix did not hold"
    KNOWN_ISSUE = "known_issue", "Linked to a known issue"
    ISSUE_WITHDRAWN = "issue_withdrawn", "Its known issue was withdrawn"
    ISSUE_UNFOLLOWED = "issue_unfollowed", "Customer left its known issue"
    NOT_SPAM = "not_spam", "Taken out of spam"
    STRANGER_LIMIT = "stranger_limit", "Past a limit for strangers"
    BARRED_ADDRESS = "barred_address", "Left for a deactivated address, or our own"


class Channel(models.TextChoices):
    PORTAL = "portal"
    API = "api", "API"
    DESK = "desk"
    MAIL = "mail"
    WIDGET = "widget"

    @classmethod
    def of(cls, request: HttpRequest) -> "Channel":
        """The portal's pages are the widget's too."""
        return cls.WIDGET if visit_of(request) else cls.PORTAL


# The queues. Each has an index of its own tickets in its order, so its length costs a page nothing.
WITH_THE_AI = Q(status__in=UNFINISHED, handler=Handler.AI)
AWAITS_APPROVAL = WITH_THE_AI & Q(awaits_approval=True)
NEEDS_A_PERSON = Q(status=Status.OPEN, handler=Handler.HUMAN) | AWAITS_APPROVAL
UNASSIGNED = Q(status__in=UNFINISHED, handler=Handler.HUMAN, assignee=None)
WAITS_FOR_CUSTOMER = Q(status=Status.WAITING, awaits_approval=False)
SPAM = Q(is_spam=True)
URGENT_FIRST = ("-priority", "id")

KNOWN_ISSUES = Q(status__in=UNFINISHED) & ~Q(public_title="")
STRANGERS_WORDS = Q(left_by__isnull=False, identity_confirmed=False)


class Ticket(Searched):
    searched_fields = {"subject", "requester"}

    product = models.ForeignKey(Product, on_delete=models.PROTECT, related_name="tickets")
    category = models.ForeignKey(Category, on_delete=models.SET_NULL, null=True, blank=True)
    requester = models.ForeignKey(User, on_delete=models.PROTECT, related_name="tickets")
    identity_confirmed = models.BooleanField(help_text="The requester signed in, rather than being named.")
    left_by = models.ForeignKey(
        User,
        on_delete=models.PROTECT,
        null=True,
        blank=True,
        related_name="left_tickets",
        help_text="The stranger who typed the requester's address, unless they have since proved it.",
    )
    channel = models.CharField(max_length=10, choices=Channel)
    subject = models.CharField(max_length=limits.SUBJECT_CHARACTERS)
    language = models.CharField(
        max_length=languages.LONGEST_TAG,
        blank=True,
        help_text="The customer's, such as de. Empty if unknown.",
    )
    follows = models.ForeignKey(
        "self", on_delete=models.SET_NULL, null=True, blank=True, related_name="follow_ups"
    )

    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    handler = models.CharField(max_length=10, choices=Handler)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.NORMAL)
    assignee = models.ForeignKey(
        User, on_delete=models.PROTECT, null=True, blank=True, related_name="assigned_tickets"
    )
    handoff_reason = models.CharField(max_length=30, choices=HandoffReason, blank=True)
    awaits_approval = models.BooleanField(
        default=False, help_text="The AI has it, and needs staff's decision."
    )
    awaits_customer = models.BooleanField(
        default=False, help_text="Staff said of their last reply that the customer has to answer it."
    )
    public_title = models.CharField(
        max_length=200, blank=True, help_text="Set when staff publish it as a known issue."
    )
    resolved_by = models.CharField(max_length=10, choices=Party, blank=True)
    reopened_from = models.CharField(
        max_length=10, choices=Party, blank=True, help_text="Whose resolution did not hold."
    )
    has_unread_reply = models.BooleanField(
        default=False, help_text="The AI is reading a reply that came after the resolution."
    )
    is_spam = models.BooleanField(default=False, help_text="It was closed as spam, with no answer.")
    seen_message_id = models.PositiveBigIntegerField(
        default=0, editable=False, help_text="The customer has been shown the messages up to this one."
    )

    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["status", "updated_at"], name="ticket_by_status"),
            models.Index(fields=URGENT_FIRST, condition=NEEDS_A_PERSON, name="queue_needs_person"),
            models.Index(fields=URGENT_FIRST, condition=AWAITS_APPROVAL, name="queue_approvals"),
            models.Index(fields=URGENT_FIRST, condition=UNASSIGNED, name="queue_unassigned"),
            models.Index(fields=URGENT_FIRST, condition=WITH_THE_AI, name="queue_ai"),
            models.Index(fields=URGENT_FIRST, condition=WAITS_FOR_CUSTOMER, name="queue_waiting"),
            models.Index(
                fields=["assignee", *URGENT_FIRST], condition=Q(status__in=UNFINISHED), name="queue_mine"
            ),
            models.Index(fields=["-id"], condition=SPAM, name="queue_spam"),
            models.Index(fields=["handoff_reason", "status"], name="ticket_by_reason"),
            models.Index(fields=["product"], condition=KNOWN_ISSUES, name="known_issues"),
        ]
        constraints = [
            models.CheckConstraint(
                condition=Q(status__in=UNFINISHED, resolved_by="")
                | (Q(status=Status.RESOLVED) & ~Q(resolved_by=""))
                | Q(status=Status.CLOSED),
                name="ticket_resolved_by_matches_status",
            )
        ]

    def __str__(self) -> str:
        return f"#{self.pk} {self.subject}"

    def get_absolute_url(self) -> str:
        return reverse("desk:ticket", args=[self.pk])

    def search_entry(self) -> SearchEntry:
        text = f"#{self.pk} {self.subject}\n{self.requester.name}\n{self.requester.email}"
        return SearchEntry(ticket=self, terms=terms.to_store(text))

    @property
    def portal_url(self) -> str:
        return settings.SITE_URL + reverse("portal:ticket", args=[self.pk])

    @property
    def is_finished(self) -> bool:
        return self.status not in UNFINISHED

    @property
    def is_strangers_word(self) -> bool:
        """A stranger left it, and whoever holds the address has not said that they wrote it."""
        return bool(self.left_by_id) and not self.identity_confirmed

    def is_confirmed_after_reply(self, channel: Channel) -> bool:
        """A signed-in reply vouches for the ticket. On a stranger's, it may well say “That was not me”."""
        return self.identity_confirmed or (channel != Channel.MAIL and not self.is_strangers_word)

    @property
    def is_with_ai(self) -> bool:
        return self.handler == Handler.AI and not self.is_finished

    @property
    def ai_is_working(self) -> bool:
        return self.handler == Handler.AI and self.status == Status.OPEN

    @property
    def is_known_issue(self) -> bool:
        return bool(self.public_title) and not self.is_finished

    @property
    def waits_on_issue(self) -> bool:
        return self.status == Status.WAITING and self.handoff_reason == HandoffReason.KNOWN_ISSUE

    @property
    def is_kept_open_for_others(self) -> bool:
        """It is a known issue that is solved for its own customer, and staff have not answered since."""
        return self.status == Status.OPEN and self.handoff_reason == HandoffReason.SOLVED_FOR_ONE

    @property
    def current_rating(self) -> "Rating | None":
        return self.rating if hasattr(self, "rating") and not self.rating.is_outdated else None

    @property
    def may_be_thanks(self) -> bool:
        """A reply has reopened it, and nobody has answered that reply."""
        if self.status != Status.OPEN or self.handoff_reason != HandoffReason.REOPENED:
            return False
        kinds = self.events.model.Kind
        turns = self.events.filter(kind__in=[kinds.REOPENED, kinds.REPLIED])
        return turns.values_list("kind", flat=True).last() == kinds.REOPENED


@receiver(post_save, sender=User)
def _index_tickets_again(
    instance: User, created: bool, update_fields: frozenset[str] | None, **kwargs: Any
) -> None:
    """Each ticket's entry holds its customer's name and address. A receiver, as users know of no tickets."""
    if created or (update_fields is not None and update_fields.isdisjoint({"name", "email"})):
        return
    with transaction.atomic():
        SearchEntry.objects.filter(
            ticket__requester=instance, message=None, attachment=None, tag=None
        ).delete()
        SearchEntry.objects.bulk_create(
            ticket.search_entry() for ticket in instance.tickets.only("subject", "requester")
        )
