"""Tool calls, and the checks and evidence that are made of them."""

import uuid
from datetime import datetime, timedelta
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents.models.record import Diagnosis
from agents.models.sessions import Session
from policies.expressions.scope import Origin
from policies.gate import Ruling
from policies.models import Risk, Tool
from policies.outcomes import Verdict
from support.models import User
from support.typed import named_values
from tickets.models import Message

APPROVAL_LIFETIME = timedelta(hours=72)


class CallStatus(models.TextChoices):
    AWAITING_CONSENT = "awaiting_consent", "Waiting for the customer's consent"
    AWAITING_APPROVAL = "awaiting_approval", "Waiting for approval"
    APPROVED = "approved", "About to run"
    STARTED = "started", "Sent; the outcome is unknown so far"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    UNKNOWN = "unknown", "Sent; the outcome is unknown"
    REFUSED = "refused", "Refused by the gate"
    DECLINED = "declined", "Declined by the customer"
    REJECTED = "rejected", "Rejected by staff"
    EXPIRED = "expired", "Not decided in time"
    CANCELLED = "cancelled"


AWAITING = [CallStatus.AWAITING_CONSENT, CallStatus.AWAITING_APPROVAL]
UNSENT = [*AWAITING, CallStatus.APPROVED]


class ToolCall(models.Model):
    """A proposed call, whatever became of it. It keeps its own copy of the tool's definition."""

    class Source(models.TextChoices):
        MODEL = "model"
        RUNBOOK = "runbook"
        CHECK = "check"
        CONTEXT = "context"  # Code makes it, for the product's `context` or for whatever reads its result.
        WATCH = "watch"  # A check that runs in the background, outside any turn.

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="tool_calls")
    diagnosis = models.ForeignKey(Diagnosis, models.CASCADE, null=True, blank=True, related_name="+")
    source = models.CharField(max_length=10, choices=Source)
    tool_key = models.CharField("tool", max_length=100)
    arguments = models.JSONField(default=dict, blank=True)
    labels = models.JSONField(
        default=dict, blank=True, help_text="What the customer picked, for each argument that came of a pick."
    )
    justification = models.TextField(blank=True, help_text="The model's, for people. The gate never sees it.")
    inputs = models.JSONField(
        default=dict, blank=True, help_text="What its request took from earlier results."
    )
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.TYPED)
    idempotency_key = models.UUIDField(default=uuid.uuid4, editable=False)

    tool = models.ForeignKey(Tool, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    fingerprint = models.CharField(max_length=64, blank=True)
    description = models.CharField(max_length=500, blank=True)
    summary = models.TextField(blank=True, help_text="The tool's summary, with this call's values.")
    translation = models.TextField(
        blank=True, help_text="Its summary or description as the customer read it. The gate never sees it."
    )
    risk = models.CharField(max_length=10, choices=Risk, blank=True)
    raised_because = models.TextField(blank=True, help_text="Why its risk is above the tool's own.")
    rules = models.JSONField(
        default=dict, blank=True, help_text="The tool's own risk and the rules that the audit holds it to."
    )
    read_only = models.BooleanField(default=False)

    ruling = models.CharField(max_length=20, choices=Ruling)
    status = models.CharField(max_length=20, choices=CallStatus)
    decided_by = models.ForeignKey(User, on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    decider_could_approve = models.BooleanField(default=False, help_text="At the time; permissions change.")
    identity_confirmed = models.BooleanField(
        null=True,
        blank=True,
        help_text="When it went out. Empty if it did not, or this was not yet recorded.",
    )
    result = models.JSONField(null=True, blank=True)
    pages = models.JSONField(default=list, blank=True, help_text="The result's lists that have more pages.")
    links = models.JSONField(default=list, blank=True, help_text="The result's links that may be passed on.")
    verdict = models.CharField(max_length=15, choices=Verdict, default=Verdict.INCONCLUSIVE)
    error = models.CharField(max_length=500, blank=True, help_text="Why it did not run, or did not succeed.")
    may_retry = models.BooleanField(default=False, help_text="It failed, and certainly did nothing.")
    retry_after = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="Seconds to wait, if it was turned away with a 429."
    )
    is_report_owed = models.BooleanField(default=False, help_text="The customer has yet to hear its outcome.")

    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    decided_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True, db_index=True)

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["status"], name="call_status"),
            models.Index(fields=["tool", "started_at"], name="call_started_by_tool"),
            models.Index(fields=["session"], condition=Q(is_report_owed=True), name="call_report_owed"),
        ]
        constraints = [
            # A look-up and a change may both be open, because a change waits while its check is run again.
            models.UniqueConstraint(
                fields=["session", "read_only"],
                condition=Q(status__in=[*UNSENT, CallStatus.STARTED]) & ~Q(source="watch"),
                name="one_open_call",
            )
        ]

    def __str__(self) -> str:
        return f"{self.tool_key} ({self.status})"

    @property
    def is_awaiting(self) -> bool:
        return self.status in AWAITING

    @property
    def is_finished(self) -> bool:
        return self.status not in (*UNSENT, CallStatus.STARTED)

    @property
    def tool_was_edited(self) -> bool:
        return self.tool is None or self.tool.fingerprint != self.fingerprint

    @property
    def action(self) -> str:
        """What the call does, as plain text. A summary holds a service's values, so it is never Markdown."""
        return self.summary or self.description

    @property
    def customers_action(self) -> str:
        return self.translation or self.action

    @property
    def customers_arguments(self) -> Any:
        """The customer knows an option by its label. The value behind it is for staff."""
        return self.arguments | self.labels if self.labels else self.arguments

    @property
    def shown_arguments(self) -> str:
        """The model may have written them, so they are only ever shown as plain text."""
        return named_values(self.customers_arguments) if self.arguments else ""

    @property
    def expires_at(self) -> datetime:
        """Only staff's approval expires. A customer's consent is waited for without limit."""
        return self.created_at + APPROVAL_LIFETIME


class Check(models.Model):
    """One run of a problem type's check. Its call holds the result and the verdict."""

    class Phase(models.TextChoices):
        BEFORE = "before", "Before the fix"
        RECHECK = "recheck", "Just before a change"
        AFTER = "after", "After the fix"
        WATCH = "watch", "In the background"

    call = models.OneToOneField(ToolCall, on_delete=models.CASCADE, related_name="as_check")
    problem_type = models.CharField(max_length=200)
    phase = models.CharField(max_length=10, choices=Phase)
    condition = models.CharField(max_length=500)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.get_phase_display()}: {self.call.verdict}"


class Evidence(models.Model):
    """The same check, failing and later passing. It has no fix if the problem went before we gave one."""

    before = models.ForeignKey(Check, on_delete=models.CASCADE, related_name="+")
    after = models.OneToOneField(Check, on_delete=models.CASCADE, related_name="+")
    fix = models.TextField(blank=True, help_text="The last one given or applied.")
    fixed_at = models.DateTimeField(null=True, blank=True)
    customer_message = models.ForeignKey(
        Message,
        on_delete=models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="The one in which the customer said that it works.",
    )

    class Meta:
        verbose_name_plural = "evidence"

    def __str__(self) -> str:
        return f"Evidence {self.pk}"
