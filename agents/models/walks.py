from django.db import models
from django.utils import timezone
from django.utils.functional import cached_property

from agents.models.calls import CallStatus, ToolCall
from agents.models.record import Diagnosis
from agents.models.sessions import Session
from policies.gate import Ruling
from runbooks.engine import Step
from runbooks.models import Version


class Walk(models.Model):
    """A session's way through one version of a runbook."""

    class Outcome(models.TextChoices):
        UNDER_WAY = "under_way"
        SOLVED = "solved"
        EXHAUSTED = "exhausted"
        ABANDONED = "abandoned", "The problem turned out to be another"
        INTERRUPTED = "interrupted", "Its problem ended first"

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="walks")
    version = models.ForeignKey(Version, on_delete=models.PROTECT, related_name="+")
    diagnosis = models.ForeignKey(Diagnosis, on_delete=models.CASCADE, related_name="+")
    outcome = models.CharField(max_length=15, choices=Outcome, default=Outcome.UNDER_WAY)
    # A walk that has ended stays as it is, so going on from it adds a row.
    continues = models.OneToOneField(
        "self", models.CASCADE, null=True, blank=True, related_name="continuation"
    )
    left_at = models.ForeignKey("StepRecord", models.CASCADE, null=True, blank=True, related_name="+")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return str(self.version)

    @cached_property
    def latest_record(self) -> "StepRecord | None":
        return self.steps.last() if self.pk else None  # The playground's walk is not saved.

    @property
    def last_reached(self) -> "StepRecord | None":
        """The latest record of this walk, or of those that it continues."""
        return self.latest_record or self.left_at

    def position(self) -> "StepRecord | None":
        """Returns the step that has been reached and not yet left."""
        last = self.latest_record
        return last if last and last.outcome == StepRecord.Outcome.WAITING else None

    def upcoming(self) -> Step | None:
        """Returns the step that the walk is at or comes to next, or None at the end."""
        flow, last = self.version.flow, self.last_reached
        if last is None:
            return flow.first
        is_still_to_take = self.position() or (last is self.left_at and not last.is_finished)
        return flow[last.step_id] if is_still_to_take else flow.after(last.step_id, last.answer)

    def end(self, outcome: Outcome, *, last_step: "StepRecord.Outcome | None" = None) -> None:
        waiting = self.steps.filter(outcome=StepRecord.Outcome.WAITING)
        waiting.update(outcome=last_step or StepRecord.Outcome.UNFINISHED)
        self.outcome = outcome
        self.save(update_fields=["outcome"])


class StepRecord(models.Model):
    class Outcome(models.TextChoices):
        WAITING = "waiting"
        ANSWERED = "answered"
        DONE = "done"
        NOT_HELPED = "not_helped", "Did not help"
        CHECK_FAILED = "check_failed", "Done, and the check did not pass"
        DECLINED = "declined", "Declined by the customer"
        FAILED = "failed", "The tool failed or was refused"
        SAID_FIXED = "said_fixed", "The customer says that it works"
        FIXED = "fixed", "Fixed, and the check passed"
        UNFINISHED = "unfinished"

    walk = models.ForeignKey(Walk, on_delete=models.CASCADE, related_name="steps")
    step_id = models.CharField(max_length=100)
    outcome = models.CharField(max_length=15, choices=Outcome, default=Outcome.WAITING)
    answer = models.CharField(max_length=200, blank=True)
    quote = models.TextField(blank=True, help_text="The customer's earlier words, if they gave the answer.")
    call = models.ForeignKey(ToolCall, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["walk", "step_id"], name="each_step_once")]

    def __str__(self) -> str:
        words = f" (“{self.quote}”)" if self.quote else ""
        return f"{self.step_id}: {self.answer or self.get_outcome_display()}{words}"

    @property
    def step(self) -> Step:
        return self.walk.version.flow[self.step_id]

    @property
    def is_with_customer(self) -> bool:
        """The customer has been shown the step, or its tool has run, so their reply is about it."""
        return self.call is None or self.call.status == CallStatus.SUCCEEDED

    @property
    def is_finished(self) -> bool:
        """Whether a walk that continues this record's goes on to the next step."""
        outcome, call = StepRecord.Outcome, self.call
        if call is None:
            return self.outcome in (outcome.ANSWERED, outcome.NOT_HELPED, outcome.CHECK_FAILED)
        if call.status in (CallStatus.SUCCEEDED, CallStatus.DECLINED, CallStatus.REJECTED):
            return True
        # A change that may have been made is never sent again. Staff have had it to finish by hand.
        return call.ruling == Ruling.REPEAT or bool(
            call.started_at and not (call.read_only or call.may_retry)
        )

    def leave(self, outcome: Outcome, answer: str = "") -> "StepRecord":
        """Returns the record, for the caller to save."""
        self.outcome, self.answer = outcome, answer
        return self
