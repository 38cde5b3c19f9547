"""The AI's record. Apart from a session's own progress, rows here are appended and never changed."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from policies.bands import Band
from policies.models import Severity
from support.models import User
from tickets.models import HandoffReason, Message, Ticket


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


class SessionQuerySet(models.QuerySet["Session"]):
    def active(self) -> "SessionQuerySet":
        return self.filter(ended_at=None)

    def claimable(self) -> "SessionQuerySet":
        """Due, with no worker on them. A dead worker's session is still due, and its lease has run out."""
        now = timezone.now()
        return self.active().filter(Q(lease_until=None) | Q(lease_until__lt=now), due_at__lte=now)


class Session(models.Model):
    """One agent's work on one ticket."""

    class Trigger(models.TextChoices):
        NEW_TICKET = "new_ticket"
        HANDED_BACK = "handed_back"

    ticket = models.ForeignKey(Ticket, on_delete=models.CASCADE, related_name="sessions")
    agent = models.CharField(max_length=50, help_text="Its domain in the registry.")
    trigger = models.CharField(max_length=20, choices=Trigger)
    status = models.CharField(max_length=20, choices=Status, default=Status.ANALYZING)
    started_at = models.DateTimeField(default=timezone.now)
    ended_at = models.DateTimeField(null=True, blank=True)

    # The agent's place.
    memory = models.JSONField(default=dict, blank=True, help_text="What the agent needs for its next step.")
    read_message_id = models.BigIntegerField(default=0, help_text="The last customer message answered.")

    # The runner's.
    due_at = models.DateTimeField(null=True, blank=True, help_text="Empty while it waits for a person.")
    lease_until = models.DateTimeField(null=True, blank=True)
    fence = models.PositiveIntegerField(
        default=0, help_text="Rises with each claim; older ones cannot write."
    )
    crashes = models.PositiveSmallIntegerField(default=0, help_text="Workers that died in this turn.")
    failed_tries = models.PositiveSmallIntegerField(default=0, help_text="Provider errors in a row.")
    turn_seconds = models.FloatField(default=0, help_text="Work already done in this turn, before a retry.")

    objects = SessionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["due_at"], condition=Q(ended_at=None), name="session_due")]
        constraints = [
            models.UniqueConstraint(fields=["ticket"], condition=Q(ended_at=None), name="one_active_session"),
            models.CheckConstraint(
                condition=Q(status__in=ENDED, ended_at__isnull=False)
                | (~Q(status__in=ENDED) & Q(ended_at=None)),
                name="session_ends_with_its_status",
            ),
        ]

    def __str__(self) -> str:
        return f"Session {self.pk} on ticket {self.ticket_id}"

    @property
    def is_active(self) -> bool:
        return self.ended_at is None


class ModelCall(models.Model):
    """Recorded whether or not its answer was used."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="model_calls")
    purpose = models.CharField(max_length=30)
    model = models.CharField(max_length=100)
    input_tokens = models.PositiveIntegerField(default=0)
    cache_write_tokens = models.PositiveIntegerField(default=0)
    cache_read_tokens = models.PositiveIntegerField(default=0)
    output_tokens = models.PositiveIntegerField(default=0)
    budget_tokens = models.PositiveIntegerField(default=0, help_text="All four, with cache reads at a tenth.")
    seconds = models.FloatField()
    failure = models.CharField(max_length=20, blank=True)
    error = models.CharField(max_length=500, blank=True)
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Model call {self.pk}"


class Diagnosis(models.Model):
    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="diagnoses")
    feature = models.CharField(max_length=200, blank=True)
    problem_type = models.CharField(max_length=200, blank=True)
    summary = models.TextField(blank=True)
    severity = models.CharField(max_length=10, choices=Severity)
    confidence = models.FloatField()
    possible_causes = models.JSONField(default=list, blank=True)
    other_problems = models.JSONField(default=list, blank=True)
    citations = models.JSONField(
        default=list, blank=True, help_text="Those that code found in the passages: key, title and quote."
    )
    grounding_faults = models.JSONField(default=list, blank=True, help_text="What code could not confirm.")
    retrieved = models.JSONField(default=list, blank=True, help_text="Keys of the articles sent, best first.")
    reading = models.CharField(max_length=100, blank=True, help_text="What the customer's reply meant.")
    model = models.CharField(max_length=100)
    band = models.CharField(max_length=10, choices=Band)
    threshold_high = models.FloatField()
    threshold_low = models.FloatField()
    decision = models.CharField(max_length=20, help_text="What code did with it.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "diagnoses"
        constraints = [
            models.CheckConstraint(condition=Q(confidence__range=(0, 1)), name="confidence_is_a_share")
        ]

    def __str__(self) -> str:
        return f"{self.problem_type or 'Unknown'} ({self.confidence:.0%})"


class Interaction(models.Model):
    """One thing said or done in a session, in order."""

    class Kind(models.TextChoices):
        CUSTOMER_MESSAGE = "customer_message"
        SEARCH = "search"
        REPAIR = "repair", "Asked the model to repair its grounding"
        QUESTION = "question"
        SOLUTION = "solution"
        ANSWER = "answer", "Answer to the customer's question"
        FOLLOW_UP = "follow_up", "Asked whether it helped"

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="interactions")
    kind = models.CharField(max_length=20, choices=Kind)
    message = models.ForeignKey(Message, on_delete=models.CASCADE, null=True, blank=True, related_name="+")
    diagnosis = models.ForeignKey(
        Diagnosis, on_delete=models.CASCADE, null=True, blank=True, related_name="+"
    )
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_kind_display()

    @property
    def text(self) -> str:
        return self.message.body if self.message else self.detail


class Escalation(models.Model):
    session = models.OneToOneField(Session, on_delete=models.CASCADE, related_name="escalation")
    reason = models.CharField(max_length=30, choices=HandoffReason)
    detail = models.TextField(blank=True, help_text="For staff: what exactly happened.")
    summary = models.JSONField(help_text="The hand-off, as it stood when the session ended.")
    actor = models.ForeignKey(User, on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.get_reason_display()
