from datetime import datetime, timedelta

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from agents.models.domains import AUTHOR, DRAFTER, READER
from support.leases import LeasedModel, LeasedQuerySet
from tickets.models import Message, Party, Ticket


class Status(models.TextChoices):
    ANALYZING = "analyzing"
    ASKING = "asking"
    TROUBLESHOOTING = "troubleshooting"
    AWAITING_APPROVAL = "awaiting_approval"
    VERIFYING = "verifying"
    RESOLVED = "resolved"
    ESCALATED = "escalated"
    CANCELLED = "cancelled"


ENDED = [Status.RESOLVED, Status.ESCALATED, Status.CANCELLED]


class SessionQuerySet(LeasedQuerySet["Session"]):
    def active(self) -> "SessionQuerySet":
        return self.filter(ended_at=None)

    def with_news(self) -> "SessionQuerySet":
        """Adds who has written publicly on the ticket since the session last read it, or ended."""
        public = Message.objects.filter(ticket=OuterRef("ticket"), internal=False)
        unread = public.filter(author_role=Party.CUSTOMER, pk__gt=OuterRef("read_message_id"))
        replies = public.filter(author_role=Party.STAFF, created_at__gt=OuterRef("ended_at"))
        return self.annotate(customer_wrote_since=Exists(unread), staff_wrote_since=Exists(replies))


class Session(LeasedModel):
    """One agent's work on one ticket, chat, trial or article."""

    LEASE = timedelta(seconds=15)
    CLAIMABLE = Q(ended_at=None)

    class Trigger(models.TextChoices):
        NEW_TICKET = "new_ticket"
        HANDED_BACK = "handed_back"
        AFTER_RESOLUTION = "after_resolution", "The customer wrote after the resolution"
        STAFF = "staff", "Staff asked for a draft"
        DRAFT_MODE = "draft_mode", "The product went into draft mode"
        CUSTOMER = "customer"
        KB_UNRESOLVED = "kb_unresolved", "Offered because Ask had no answer"
        LLM_ROUTER = "llm_router", "Offered by the router"

    ticket = models.ForeignKey(
        Ticket, on_delete=models.CASCADE, null=True, blank=True, related_name="sessions"
    )
    agent = models.CharField(max_length=50, help_text="Its domain in the registry.")
    trigger = models.CharField(max_length=20, choices=Trigger)
    status = models.CharField(max_length=20, choices=Status, default=Status.ANALYZING)
    started_at = models.DateTimeField(default=timezone.now, db_index=True)
    ended_at = models.DateTimeField(null=True, blank=True)
    evidence = models.OneToOneField("Evidence", on_delete=models.RESTRICT, null=True, blank=True)

    # The agent keeps its place in these.
    memory = models.JSONField(default=dict, blank=True, help_text="What the agent needs for its next step.")
    read_message_id = models.BigIntegerField(default=0, help_text="The last customer message answered.")
    # The line that "That solved it" has left in the thread, until the agent has acted on it.
    solved_press = models.ForeignKey(Message, models.SET_NULL, null=True, blank=True, related_name="+")

    # The runner schedules and retries turns with these.
    due_at = models.DateTimeField(null=True, blank=True, help_text="Empty while it waits for a person.")
    crashes = models.PositiveSmallIntegerField(default=0, help_text="Workers that died in this turn.")
    failed_tries = models.PositiveSmallIntegerField(default=0, help_text="Provider errors in a row.")
    failed_seconds = models.FloatField(default=0, help_text="Spent on those errors and the waits after them.")
    turn_seconds = models.FloatField(default=0, help_text="Work already done in this turn, before a retry.")

    objects = SessionQuerySet.as_manager()  # type: ignore[misc]

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["due_at"], condition=Q(ended_at=None), name="session_due"),
            models.Index(fields=["ended_at"], condition=Q(ended_at__isnull=False), name="session_ended"),
        ]
        constraints = [
            models.UniqueConstraint(fields=["ticket"], condition=Q(ended_at=None), name="one_active_session"),
            models.CheckConstraint(
                condition=Q(status__in=ENDED, ended_at__isnull=False)
                | (~Q(status__in=ENDED) & Q(ended_at=None)),
                name="session_ends_with_its_status",
            ),
            models.CheckConstraint(
                condition=~Q(status=Status.RESOLVED, evidence=None) | Q(ticket=None),
                name="resolved_session_has_evidence",
            ),
        ]

    def __str__(self) -> str:
        subject = f"on ticket {self.ticket_id}" if self.ticket_id else f"({self.agent})"
        return f"Session {self.pk} {subject}"

    @property
    def its_ticket(self) -> Ticket:
        """Returns the ticket, for code that runs only on a ticket's session."""
        assert self.ticket is not None
        return self.ticket

    def move_to(self, status: Status) -> None:
        """The caller holds the lock, and saves."""
        if status == self.status:
            return
        if not self.is_active:
            raise ValueError(f"A session that is {self.status} cannot become {status}.")
        self.status = status
        if status in ENDED:
            self.ended_at = timezone.now()
            self.due_at = self.lease_until = None

    def rest(self, *, until: datetime | None = None) -> None:
        """Ends the turn, until that time or until someone acts. The caller holds the lock, and saves."""
        self.due_at, self.lease_until = until, None
        self.crashes, self.turn_seconds = 0, 0

    @property
    def is_active(self) -> bool:
        return self.ended_at is None

    @property
    def drafts_reply(self) -> bool:
        return self.agent == DRAFTER

    @property
    def only_reads(self) -> bool:
        return self.agent == READER

    @property
    def writes_article(self) -> bool:
        return self.agent == AUTHOR
