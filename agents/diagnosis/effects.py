"""What a phase returns: an event, and the writes that it wants made.

A phase writes nothing itself. Live work, drafts and the playground each apply its effects in their own way.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Model

from agents.diagnosis.transitions import Event
from agents.models import Diagnosis, Interaction, Problem, ToolCall, Translation, Walk
from support.notices import Words
from tickets.models import HandoffReason, Priority


@dataclass(frozen=True)
class Save:
    row: Model


@dataclass(frozen=True)
class Say:
    """A message from the AI to the customer."""

    kind: Interaction.Kind
    words: Words
    diagnosis: Diagnosis | None
    citations: Sequence[dict[str, str]]
    offers_solution: bool
    more_follows: bool = False  # The turn goes on, with another problem.
    verbatim: str = ""


@dataclass(frozen=True)
class PostNotice:
    """A message from the desk itself, which asks for no reply."""

    words: Words


@dataclass(frozen=True)
class SuggestPriority:
    priority: Priority


@dataclass(frozen=True)
class SuggestLanguage:
    language: str


@dataclass(frozen=True)
class KeepTranslations:
    rows: Sequence[Translation]


@dataclass(frozen=True)
class AskApproval:
    call: ToolCall


@dataclass(frozen=True)
class Decline:
    """Records that the customer has refused the call in their own words."""

    call: ToolCall


@dataclass(frozen=True)
class Send:
    call: ToolCall


@dataclass(frozen=True)
class Recover:
    """Settles a call whose worker died while it was out."""

    call: ToolCall


@dataclass(frozen=True)
class CancelCalls:
    """Cancels the session's calls that have not been sent."""

    why: str


@dataclass(frozen=True)
class EndWalk:
    walk: Walk
    outcome: Walk.Outcome


@dataclass(frozen=True)
class Wait:
    """Ends the turn, until that time or until someone acts."""

    until: datetime | None = None


@dataclass(frozen=True)
class Escalate:
    reason: HandoffReason
    detail: str


@dataclass(frozen=True)
class Resolve:
    """Resolves the ticket, on proof of every problem that was not withdrawn."""

    words: Words


@dataclass(frozen=True)
class ResolveOnTheirWord:
    words: Words


@dataclass(frozen=True)
class Dismiss:
    """Closes a new ticket that holds no problem, without a word. It is spam, or else only thanks."""

    as_spam: bool


@dataclass(frozen=True)
class EndProblem:
    """Stores a problem that has reached its outcome."""

    problem: Problem


@dataclass(frozen=True)
class Move:
    """Gives an event to any problem of the session. The machine applies this one itself."""

    problem: Problem
    event: Event


CallEffect = AskApproval | Decline | Send | Recover | CancelCalls
Ending = EndWalk | EndProblem | Escalate | Resolve | ResolveOnTheirWord | Dismiss
Suggest = SuggestPriority | SuggestLanguage
Effect = Save | KeepTranslations | Suggest | Say | PostNotice | CallEffect | Wait | Ending


class Result:
    def __init__(self, event: Event, *effects: Effect | Move) -> None:
        self.event, self.effects = event, effects
