"""Where a ticket's session stands between steps. Kept as JSON on its row, so new fields need defaults."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field

from agents.grounding.freshness import Snapshot


class Diagnose(BaseModel):
    """Ask the model: at the start, or because there is a result for it to see."""

    do: Literal["diagnose"] = "diagnose"


class Offer(BaseModel):
    do: Literal["offer"] = "offer"
    solution: str


class UseTool(BaseModel):
    do: Literal["use_tool"] = "use_tool"
    key: str
    arguments: Any
    justification: str


class WalkOn(BaseModel):
    """Take the step that the runbook is at, or comes to next."""

    do: Literal["walk_on"] = "walk_on"
    translation: str | None = None


class Translate(BaseModel):
    do: Literal["translate"] = "translate"
    text: str


class Verify(BaseModel):
    do: Literal["verify"] = "verify"
    says_fixed: bool = False
    follow_up: str = ""  # how to ask whether it helped, if no check can tell
    check_id: int | None = None
    is_second_try: bool = False


Plan = Diagnose | Offer | UseTool | WalkOn | Translate | Verify


class Problem(BaseModel):
    """What the session last proceeded on. A confident other problem type starts this afresh."""

    type: str = ""
    confidence: float = 0
    diagnosis_id: int | None = None
    baseline_id: int | None = None  # the check before the first fix
    fix: str = ""
    fixed_at: datetime | None = None
    claim_was_disproved: bool = False  # and nothing new has been tried since


class Reply(BaseModel):
    """A reply that the model wrote, with what it was written from."""

    text: str
    citations: list[dict[str, str]] = []  # those that it uses
    sources: list[Snapshot] = []  # every article that its diagnosis cites
    read_before: int = 0  # the last of the customer's messages that an earlier diagnosis had read

    @property
    def with_quotes(self) -> str:
        return "\n".join([self.text, *(citation["quote"] for citation in self.citations)])


class Memory(BaseModel):
    # For the whole session.
    cited: list[str] = []
    questions: int = 0
    solutions: list[str] = []  # a fingerprint of each
    false_claims: int = 0
    language: str = ""  # the customer's, if it is not the articles'
    sign_in_link_sent: bool = False

    problem: Problem = Problem()

    # For the diagnosis under way.
    search_query: str = ""
    faults: list[str] = []

    # What comes next: the call first, then the plan.
    call_id: int | None = None
    held_call_id: int | None = None  # An approved change that waits while its check is run again.
    unknown_call_id: int | None = None  # A change that goes to staff, unless the check now passes.
    checked_at: datetime | None = None  # When the check last decided, if nothing has happened since.
    plan: Plan | None = Field(default=Diagnose(), discriminator="do")
    replies: list[Reply] = []  # those that still wait to be sent, in the plan, the preface or a draft
    preface: list[str] = []  # goes ahead of the next message
