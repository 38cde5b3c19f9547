"""What a ticket's session keeps between steps for its next prompt and its next message.

It is stored as JSON in Session.memory, so a new field needs a default. Where the work stands is in Problem.
"""

from typing import Any

from pydantic import BaseModel

from agents.grounding.freshness import Snapshot
from agents.grounding.notices import from_reasoner
from agents.models import Phase, Problem, ProblemKind
from support.notices import KINDS, Notice, NoticeKind, Words


class Reply(BaseModel, frozen=True):
    """Text for the customer. If the model wrote it from articles, it comes with those."""

    text: str
    notice: Notice | None = None  # If it is one of ours, `text` is its English.
    must_be_said: bool = False  # It is sent even if the ticket is handed off first.
    citations: list[dict[str, str]] = []  # The citations that the text uses.
    sources: list[Snapshot] = []  # Every article that its diagnosis cites.
    read_before: int = 0  # The id of the last customer message that an earlier diagnosis had read.

    @classmethod
    def of(cls, words: str | Notice, *, must_be_said: bool = False) -> "Reply":
        notice = words if isinstance(words, Notice) else None
        return cls(text=str(words), notice=notice, must_be_said=must_be_said)

    @property
    def words(self) -> Words:
        return self.notice if self.notice and self.notice.kind in KINDS else from_reasoner(self.text)

    def is_a(self, kind: NoticeKind) -> bool:
        """A memory that an older version stored has only the English."""
        return self.notice.kind == kind.name if self.notice else bool(kind.read(self.text))

    @property
    def with_quotes(self) -> str:
        return "\n".join([self.text, *(citation["quote"] for citation in self.citations)])


class WantedCall(BaseModel):
    key: str
    arguments: Any
    justification: str


class FoundAnswer(BaseModel):
    """The answer to a runbook's question, with the customer's words that code has found for it."""

    version: int
    step: str
    label: str
    words: str


class Memory(BaseModel):
    # These go into the next prompt.
    cited: list[str] = []
    looked_up: list[str] = []  # The product's context look-ups that have been made.
    fetched: list[str] = []  # The look-ups that code has made since the last wait, change or diagnosis.
    wanted_look_up: WantedCall | None = None  # The model's, while those that it reads are made.
    question_awaits_sign_in: bool = False  # One of the others may answer the open question.
    restated: dict[str, str] = {}  # The customer's messages in the articles' language, to search by.
    search_query: str = ""
    grounding_errors: list[str] = []

    # The fix that the model proposed, while it waits for the problem's check.
    advice: Reply | None = None
    wanted_call: WantedCall | None = None
    check_awaits_sign_in: bool = False  # The fix went ahead without it.

    # Each diagnosis finds these afresh, because the customer may have corrected themselves.
    earlier_answers: list[FoundAnswer] = []
    # The sessions that this one goes on from, after a hand-off and a hand-back each.
    earlier_sessions: list[int] = []

    # These go into the next message.
    preface: list[Reply] = []
    untranslated: list[str] = []  # The digests of the passages for which the model gave no answer.
    sign_in_link_sent: bool = False

    # The articles as they were when a draft was written from them.
    draft_sources: list[Snapshot] | None = None

    def awaits_sign_in(self, problem: Problem) -> bool:
        """Whether a sign-in would let the problem go on without a reply."""
        if problem.phase == Phase.AWAIT_ANSWER:
            return self.question_awaits_sign_in
        if problem.phase == Phase.AWAIT_REPLY:
            return self.check_awaits_sign_in and bool(problem.fix) and problem.kind == ProblemKind.FAULT
        return problem.phase == Phase.AWAIT_SIGN_IN

    def remember_cited(self, keys: list[str]) -> None:
        self.cited = list(dict.fromkeys([*self.cited, *keys]))
