from django.db import models
from django.db.models import Q
from django.utils import timezone

from agents.models.calls import Evidence, ToolCall
from agents.models.record import Diagnosis, ProblemKind
from agents.models.sessions import Session
from agents.models.walks import Walk
from policies.outcomes import Verdict
from tickets.models import Message


class Phase(models.TextChoices):
    """A phase that does any work has a module of its name in agents/diagnosis/phases/."""

    INVESTIGATE = "investigate"
    DIAGNOSE = "diagnose"
    DECIDE = "decide"
    SORT = "sort"
    ROUTE = "route"
    SMALL_TALK = "small_talk"
    TAKE_UP = "take_up"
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
    TAKE_THEIR_WORD = "take_their_word"
    VERIFY = "verify"

    AWAIT_ANSWER = "await_answer"
    AWAIT_REPLY = "await_reply"
    AWAIT_SIGN_IN = "await_sign_in"
    AWAIT_DECISION = "await_decision"

    QUEUED = "queued", "Waiting its turn"

    # A problem's last phase is its outcome.
    PROVEN = "proven", "Fixed, and proven by its check"
    RECOVERED = "recovered", "Its check passed before any fix of ours"
    CONFIRMED = "confirmed", "Solved, on the customer's word"
    NOTHING_WRONG = "nothing_wrong", "Its check found nothing wrong"
    WITHDRAWN = "withdrawn", "Withdrawn by the customer"
    SILENT = "silent", "The customer stopped answering"
    HANDED_OFF = "handed_off", "Left to staff"


WITH_PROOF = [Phase.PROVEN, Phase.RECOVERED]
ON_THEIR_WORD = [Phase.CONFIRMED, Phase.NOTHING_WRONG, Phase.WITHDRAWN]
FINAL_PHASES = [*WITH_PROOF, *ON_THEIR_WORD, Phase.SILENT, Phase.HANDED_OFF]
# One problem of a session at a time is in one of these, and has the customer's attention.
ACTIVE_PHASES = set(Phase) - {*FINAL_PHASES, Phase.QUEUED}


class Problem(models.Model):
    """One thing that a customer needs solved, and how far the ticket agent has come with it."""

    session = models.ForeignKey(Session, on_delete=models.CASCADE, related_name="problems")
    # Only agents.diagnosis.transitions.transition() writes the phase.
    phase = models.CharField(max_length=20, choices=Phase)
    kind = models.CharField(max_length=10, choices=ProblemKind, default=ProblemKind.FAULT)
    summary = models.TextField(blank=True, help_text="In the model's words, for staff and for the model.")
    is_our_move = models.BooleanField(default=True, help_text="The customer is owed something on it.")

    # After a hand-back, each problem that the hand-off left open is continued by a row of the new session.
    continues = models.OneToOneField("self", models.CASCADE, null=True, blank=True, related_name="+")
    was_queued = models.BooleanField(default=False, help_text="It awaited its turn when the session ended.")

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
    # The same, for a look-up that the next diagnosis waits for.
    look_up = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    # An approved change that waits while the problem's check is run again.
    held_call = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    # A change that may or may not have been made. It goes to staff unless the check then passes.
    unknown_call = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")

    # The run of the check before the first fix. Proof needs it to have failed.
    baseline = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    # The check's latest run. Any wait, diagnosis or other call makes it stale, and clears it.
    last_check = models.ForeignKey(ToolCall, models.CASCADE, null=True, blank=True, related_name="+")
    evidence = models.OneToOneField(Evidence, models.CASCADE, null=True, blank=True, related_name="+")
    was_told_check_passes = models.BooleanField(default=False)

    # The search for proof of the latest fix, which a reply may interrupt.
    awaits_proof = models.BooleanField(default=False)
    says_fixed = models.BooleanField(default=False, help_text="The customer says that it works.")
    # The message in which they said so.
    confirmation = models.ForeignKey(Message, models.SET_NULL, null=True, blank=True, related_name="+")
    follow_up = models.TextField(blank=True, help_text="How to ask whether it helped, if no check can tell.")
    is_second_try = models.BooleanField(default=False)
    false_claims = models.PositiveSmallIntegerField(default=0, help_text="Times that the check disagreed.")
    claim_was_disproved = models.BooleanField(default=False, help_text="Nothing new has been tried since.")

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=~Q(phase__in=WITH_PROOF, evidence=None), name="proven_problem_has_evidence"
            )
        ]

    def __str__(self) -> str:
        return f"{self.problem_type or 'Unknown'} ({self.phase})"

    @property
    def is_open(self) -> bool:
        return self.phase not in FINAL_PHASES

    @property
    def is_active(self) -> bool:
        return self.phase in ACTIVE_PHASES

    @property
    def outcome(self) -> str | None:
        return None if self.is_open else self.phase

    @property
    def is_answered_question(self) -> bool:
        """Nothing is left to do for it but to hear that the answer helped."""
        is_settled = bool(self.fix) and not (self.is_our_move or self.walk_id or self.call_id)
        return self.kind == ProblemKind.QUESTION and is_settled

    @property
    def needs_only_their_word(self) -> bool:
        """It is an answered question, or its check passes and the customer has not said otherwise."""
        if not (self.was_told_check_passes and self.diagnosis and self.baseline):
            return self.is_answered_question
        was_advised = self.fix and self.diagnosis.kind == ProblemKind.FAULT
        is_disputed = was_advised or self.call_id or (self.walk and self.walk.latest_record)
        return self.baseline.verdict == Verdict.PASSED and not is_disputed

    @property
    def is_identified(self) -> bool:
        """A diagnosis has been confident of it, in this session or in the one that it is continued from."""
        return bool(self.diagnosis or self.problem_type or self.fix)

    @property
    def confidence(self) -> float:
        """That of the diagnosis which named its type, in this session or an earlier one."""
        if self.diagnosis:
            return self.diagnosis.confidence
        return self.continues.confidence if self.continues else 0

    @property
    def title(self) -> str:
        """Names it to the customer by its article, since nothing checks the model's summary."""
        citations = self.diagnosis.citations if self.diagnosis and self.problem_type else []
        return citations[0]["title"] if citations else ""

    def record_fix(self, fix: str) -> None:
        self.fix, self.fixed_at, self.claim_was_disproved = fix, timezone.now(), False
        self.says_fixed, self.confirmation = False, None

    def await_proof(self, *, confirmation: Message | None = None, follow_up: str = "") -> None:
        """`confirmation` is given if the customer says that it works."""
        self.awaits_proof, self.is_second_try = True, False
        self.says_fixed, self.confirmation, self.follow_up = bool(confirmation), confirmation, follow_up
