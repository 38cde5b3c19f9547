from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents.models.calls import Evidence, ToolCall
from agents.models.record import Diagnosis
from agents.models.sessions import Session
from agents.models.walks import Walk


class Phase(models.TextChoices):
    """A phase that does any work has a module of its name in agents/diagnosis/phases/."""

    DIAGNOSE = "diagnose"
    DECIDE = "decide"
    ASK = "ask"
    IDENTIFY = "identify"
    PLAN = "plan"
    PREPARE_FIX = "prepare_fix"
    ADVISE = "advise"
    RUNBOOK_STEP = "runbook_step"
    TRANSLATE = "translate"
    CALL_TOOL = "call_tool"
    READ_RESULT = "read_result"
    READ_CHECK = "read_check"
    VERIFY = "verify"

    AWAIT_ANSWER = "await_answer"
    AWAIT_REPLY = "await_reply"
    AWAIT_SIGN_IN = "await_sign_in"
    AWAIT_DECISION = "await_decision"

    PROVEN = "proven"
    HANDED_OFF = "handed_off"
    CANCELLED = "cancelled"
    ABANDONED = "abandoned"


FINAL_PHASES = [Phase.PROVEN, Phase.HANDED_OFF, Phase.CANCELLED, Phase.ABANDONED]
OPEN_PHASES = set(Phase) - set(FINAL_PHASES)


class Problem(models.Model):
    """One thing that a customer needs solved, and how far the ticket agent has come with it."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="problems")
    # Only agents.diagnosis.transitions.transition() writes the phase.
    phase = models.CharField(max_length=20, choices=Phase)

    # These are empty until a diagnosis is confident, and then follow the latest confident one.
    diagnosis = models.ForeignKey(Diagnosis, models.CASCADE, null=True, blank=True, related_name="+")
    problem_type = models.CharField(max_length=200, blank=True)

    # These record what has been tried.
    questions = models.PositiveSmallIntegerField(default=0)
    solutions = models.JSONField(default=list, blank=True, help_text="A fingerprint of each one given.")
    walk = models.OneToOneField(Walk, models.CASCADE, null=True, blank=True, related_name="+")
    fix = models.TextField(blank=True, help_text="The latest advice given, or change made.")
    fixed_at = models.DateTimeField(null=True, blank=True)

    # The tool call whose result has not been processed yet.
    call = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    # An approved change that waits while the problem's check is run again.
    held_call = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    # A change that may or may not have been made. It goes to staff unless the check then passes.
    unknown_call = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")

    # The run of the check before the first fix. Proof needs it to have failed.
    baseline = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    # The check's latest run. Any wait, diagnosis or other call makes it stale, and clears it.
    last_check = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    evidence = models.OneToOneField(Evidence, models.CASCADE, null=True, blank=True, related_name="+")

    # The search for proof of the latest fix, which a reply may interrupt.
    awaits_proof = models.BooleanField(default=False)
    says_fixed = models.BooleanField(default=False, help_text="The customer says that it works.")
    follow_up = models.TextField(blank=True, help_text="How to ask whether it helped, if no check can tell.")
    is_second_try = models.BooleanField(default=False)
    false_claims = models.PositiveSmallIntegerField(default=0, help_text="Times that the check disagreed.")
    claim_was_disproved = models.BooleanField(default=False, help_text="Nothing new has been tried since.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=~Q(phase=Phase.PROVEN, evidence=None), name="proven_problem_has_evidence"
            )
        ]

    def __str__(self) -> str:
        return f"{self.problem_type or 'Unknown'} ({self.phase})"

    @property
    def is_open(self) -> bool:
        return self.phase not in FINAL_PHASES

    def record_fix(self, fix: str) -> None:
        self.fix, self.fixed_at, self.claim_was_disproved = fix, timezone.now(), False

    def await_proof(self, *, says_fixed: bool = False, follow_up: str = "") -> None:
        self.awaits_proof, self.is_second_try = True, False
        self.says_fixed, self.follow_up = says_fixed, follow_up
