from collections.abc import Mapping
from typing import Any

from django.db import models
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.functional import cached_property

from agents.models.calls import CallStatus, ToolCall
from agents.models.record import Diagnosis
from agents.models.sessions import Session
from policies.expressions.errors import Undecided
from policies.expressions.scope import Origin, Scope
from policies.expressions.templates import as_words, fill_words
from policies.gate import Ruling
from runbooks.engine import ARROW, Flow
from runbooks.models import Version
from runbooks.steps import Answer, Ask, Call, Collect, Spoken, Step, UseTool
from support.prepared import prepared


class Walk(models.Model):
    """A session's way through one version of a runbook."""

    class Outcome(models.TextChoices):
        UNDER_WAY = "under_way"
        SOLVED = "solved"
        EXHAUSTED = "exhausted"
        HANDED_OFF = "handed_off", "A step handed it to staff"
        ABANDONED = "abandoned", "The problem turned out to be another"
        INTERRUPTED = "interrupted", "Its problem ended first"

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="walks")
    version = models.ForeignKey(Version, on_delete=models.PROTECT, related_name="+")
    called = models.JSONField(
        default=dict, blank=True, help_text="The version of each runbook that it may call."
    )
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

    @classmethod
    def through(cls, version: Version, **fields: Any) -> "Walk":
        """Returns a new walk, which pins the current version of each runbook that it may call."""
        called = {key: each.pk for key, each in version.called_versions().items()}
        return cls(version=version, called=called, **fields)

    @cached_property
    def flow(self) -> Flow:
        """The version's steps, with those of the runbooks that it calls."""
        return self.version.flow_calling(self.called) if self.called else self.version.flow

    def flow_with(self, versions: Mapping[int, Version]) -> Flow:
        """`versions` are by id. A call of a runbook that is not among them has no steps after it."""
        steps = {key: versions[pk].flow.steps for key, pk in self.called.items() if pk in versions}
        return Flow(self.version.flow.steps, steps)

    @cached_property
    def unsaved_records(self) -> list["StepRecord"]:
        """The playground saves nothing, and its steps read earlier ones all the same."""
        return []

    @cached_property
    def latest_record(self) -> "StepRecord | None":
        record = _latest_record.first(self.pk) if self.pk else None  # The playground's walk is not saved.
        if record:
            record.walk = self
        return record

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
        flow, last = self.flow, self.last_reached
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
    step_id = models.CharField(max_length=300)
    outcome = models.CharField(max_length=15, choices=Outcome, default=Outcome.WAITING)
    answer = models.CharField(max_length=200, blank=True)
    quote = models.TextField(blank=True, help_text="The customer's earlier words, if they gave the answer.")
    call = models.ForeignKey(ToolCall, on_delete=models.SET_NULL, null=True, blank=True, related_name="+")
    called = models.ForeignKey(Version, on_delete=models.PROTECT, null=True, blank=True, related_name="+")
    text = models.TextField(blank=True, help_text="As the customer saw it, if values were filled in.")
    translation = models.JSONField(
        default=dict, blank=True, help_text="Its text, answers and help, if they were shown translated."
    )
    options = models.JSONField(default=list, blank=True, help_text="The label and value of each one offered.")
    value = models.JSONField(null=True, blank=True, help_text="What was collected, or the items of `each`.")
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.FIXED)
    item_calls = models.JSONField(default=list, blank=True, help_text="The id of each item's call so far.")
    wrong_answers = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(null=True, blank=True, help_text="When a wait ends.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["walk", "step_id"], name="each_step_once")]
        indexes = [
            models.Index(
                fields=["due_at"], condition=Q(outcome="waiting", due_at__isnull=False), name="step_due"
            )
        ]

    def __str__(self) -> str:
        words = f" (“{self.quote}”)" if self.quote else ""
        return f"{self.step_id}: {self.given or self.get_outcome_display()}{words}"

    @property
    def step(self) -> Step:
        """The step in the author's words, with its values. Picking an option is answering a question."""
        step = self.walk.flow[self.step_id]
        if isinstance(step, Spoken):
            step = step.model_copy(update={"text": self.text or _without_escapes(step.text)})
        if self.options and isinstance(step, Collect):
            answers = [Answer(label=option["label"]) for option in self.options]
            return Ask.model_validate(
                {"id": step.id, "text": step.text, "help": step.help, "answers": answers}
            )
        return step

    @property
    def shown_text(self) -> str:
        return self.translation.get("text") or self.step.text

    @property
    def shown_labels(self) -> list[str]:
        return [self.shown_label(label) for label in self.step.labels]

    def shown_label(self, label: str) -> str:
        return self.translation.get("answers", {}).get(label, label)

    def answer_named(self, words: str) -> Answer | None:
        """An answer is known by the author's label and by its translation. The record keeps the author's."""
        labels = {self.shown_label(label).casefold(): label for label in self.step.labels}
        return self.step.answer_named(labels.get(words.strip().casefold(), words))

    @property
    def kind(self) -> str:
        return self.walk.flow[self.step_id].kind

    @property
    def called_runbook(self) -> str:
        """The key of the runbook that the step belongs to, if that is not the walk's own."""
        calling_id = self.step_id.rpartition(ARROW)[0]
        call = self.walk.flow[calling_id] if calling_id and self.walk.called else None
        return call.runbook if isinstance(call, Call) else ""

    @property
    def given(self) -> str:
        """The answer, or the value that the customer typed."""
        is_typed = isinstance(self.value, str | int | float)
        return as_words(self.value, self.step_id) if is_typed else self.answer

    @property
    def hides_its_value(self) -> bool:
        """The customer picked an item of a list, and saw only its label."""
        step = self.walk.flow[self.step_id]
        return bool(self.answer and isinstance(step, Collect) and step.choose_from)

    @property
    def collected(self) -> Any:
        """The value of a `collect` step that has been answered."""
        return next((each["value"] for each in self.options if each["label"] == self.answer), self.value)

    @property
    def is_with_customer(self) -> bool:
        """The customer has been shown the step, or its tool has run, so their reply is about it."""
        step = self.step
        if isinstance(step, UseTool) and not step.each:
            return self.call is None or self.call.status == CallStatus.SUCCEEDED
        return isinstance(step, Spoken)

    @property
    def is_finished(self) -> bool:
        """Whether a walk that continues this record's goes on to the next step."""
        outcome, call = StepRecord.Outcome, self.call
        if call is None:
            return self.outcome in (outcome.ANSWERED, outcome.DONE, outcome.NOT_HELPED, outcome.CHECK_FAILED)
        if self.value is not None:  # The call is for one item of a list.
            return self.outcome in (outcome.DONE, outcome.DECLINED)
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


def _without_escapes(text: str) -> str:
    """A text whose values were never filled in stays as it was written."""
    try:
        return fill_words(text, Scope())
    except Undecided:
        return text


@prepared
def _latest_record(walk_id: int) -> QuerySet[StepRecord]:
    return StepRecord.objects.filter(walk=walk_id).order_by("-id")[:1]
