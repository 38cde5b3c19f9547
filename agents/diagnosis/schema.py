"""What the reasoner is told about a ticket, and what it proposes."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from agents.grounding.conversation import PromptMessage
from agents.grounding.evidence import Evidence
from agents.grounding.history import EarlierTicket, customers_words
from agents.grounding.sources import Citation
from agents.models import CallStatus, ToolCall
from agents.reasoners.base import Schema, Text
from knowledge.retrieval import Hit
from policies.models import Tool
from runbooks.steps import Step
from tickets.models import Party

LONGEST_THANKS = 300  # The length is in characters, and leaves room for a short signature.
QUESTION_MARKS = set("?？؟")

Reading = Literal[
    "none", "answer", "done", "not_helped", "fixed", "question", "later", "withdrawn", "unclear"
]


class ToolUse(Schema):
    tool: Text
    # The arguments are text, because structured output has no way to say "an object of any shape".
    arguments: Text = Field(description="A JSON object that fits the tool's schema.")
    reason: Text = Field(description="Why, in a sentence, for the person who may have to approve it.")


class Update(Schema):
    """What a reply says of a problem other than the one that is diagnosed."""

    problem_number: int
    step_answer: Text | None = None
    reading: Literal["answer", "done", "not_helped", "fixed", "withdrawn"]


class EarlierAnswer(Schema):
    number: int = Field(description="The question's number in runbook_questions.")
    quote: Text = Field(description="The customer's sentence that answers it, word for word.")
    answer: Text = Field(description="One of its answers, or empty if it lists none.")


# Evidence comes before the verdict, because the model writes the fields in this order.
class Proposal(Schema):
    search_query: Text | None = Field(description="One more search of the knowledge base, or null.")
    wants_person: bool = Field(description="A new customer message asks for a human.")
    is_upset: bool = Field(default=False, description="A new customer message is angry or distressed.")
    declines: bool = Field(default=False, description="A new message refuses an action that needs consent.")
    small_talk: Literal["none", "greeting", "thanks", "spam"] = Field(
        default="none", description="What the new messages are, if that is all they are."
    )
    problem_number: int | None = Field(
        default=None, description="The listed problem that you diagnose, or 0 for a new one."
    )
    kind: Literal["question", "fault"] = "fault"
    updates: list[Update] = Field(default=[], description="What the reply says of other listed problems.")
    reading: Reading = Field(description="What the customer's new reply means.")
    step_answer: Text | None = Field(description="The runbook step's answer that the reply gives.")
    earlier_answers: list[EarlierAnswer] = Field(default=[], description="Questions answered already.")
    summary: Text = Field(description="The problem in a sentence or two, for staff.")
    citations: list[Citation]
    problem_type: Text = Field(description="The problem_type of the article that fits best.")
    feature: Text | None
    possible_causes: list[Text]
    other_problems: list[Text] = Field(description="Further new problems, which are not yet listed.")
    severity: Literal["low", "medium", "high", "critical"]
    confidence: float = Field(ge=0, le=1, description="From 0 to 1.")
    question: Text = Field(description="One question for the customer.")
    reply: Text = Field(description="The solution or answer for the customer, in Markdown.")
    reply_sources: list[Text] | None = Field(default=None, description="Keys of the articles that it uses.")
    tool_call: ToolUse | None = Field(description="A tool to use instead of replying now, or null.")
    lead_in: Text = Field(description="One short sentence to go ahead of a runbook's next step.")
    customer_language: Text | None = Field(description="Its tag, such as de. Null if you cannot tell.")


@dataclass(frozen=True)
class ShownAttachment:
    """An attachment, as far as the reasoner is shown it."""

    name: str
    author: str
    is_new: bool
    text: str
    note: str  # The note says why some or all of it is not shown.
    jpeg: bytes | None


@dataclass(frozen=True)
class ShownProblem:
    number: int
    summary: str
    problem_type: str
    kind: str  # It is empty until a diagnosis is confident.
    state: str  # This is `current`, `waiting`, `answered` or an outcome.


@dataclass(frozen=True)
class OpenQuestion:
    """A runbook's question that the customer's words so far may answer."""

    problem_type: str
    version_id: int
    step: Step
    since: datetime | None  # Only words written after this count, if the step accepts no earlier answer.


@dataclass(frozen=True)
class DiagnosisInput:
    product: str
    category: str
    subject: str
    conversation: list[PromptMessage]  # It is whole here. The prompt shortens the middle of a long one.
    opening_at: int  # This is the index of the ticket's first message. A chat may come before it.
    history: list[EarlierTicket]
    articles: list[Hit]
    newest_match: Hit | None  # This is the best article for the new reply by itself.
    search: Callable[[str], list[Hit]]  # The local reasoner tells problems apart by searching for each.
    is_reply: bool
    problem_type: str  # The session last proceeded on this diagnosis.
    confidence: float  # The model is not told that diagnosis's confidence, or it would anchor on it.
    solutions_given: int
    step: Step | None  # The customer was last given this step of the runbook.
    runbooks: list[str]  # Code will walk a runbook for these problem types.
    tools: list[Tool]
    calls: list[ToolCall]
    earlier_calls: list[ToolCall]  # These are shown without their results.
    may_search: bool
    grounding_errors: list[str]
    attachments: list[ShownAttachment] = field(default_factory=list)
    runbook_steps: list[Step] = field(default_factory=list)  # These are all of the open runbook's steps.
    team_language: str = ""  # It is named only if some of the articles are translations.
    step_has_values: bool = False  # The step holds values from the customer's account.
    step_translation: dict[str, Any] = field(default_factory=dict)  # The customer read the step in this.
    problems: list[ShownProblem] = field(default_factory=list)
    open_questions: list[OpenQuestion] = field(default_factory=list)
    subject_is_inherited: bool = False  # A follow-up has the subject of the ticket that it follows.
    problem_to_diagnose: int | None = None  # It is set when no message is new.
    look_ups: list[ToolCall] = field(default_factory=list)  # These calls' results may be cited.
    look_ups_after_sign_in: list[str] = field(default_factory=list)  # Each is a tool's description.
    guidance: str = ""
    is_draft: bool = False  # Staff will read the reply, and send it as their own.

    @property
    def opening(self) -> str:
        return self.conversation[self.opening_at].text

    @property
    def with_subject(self) -> list[PromptMessage]:
        """Returns the conversation, led by the subject if the customer wrote it for this ticket."""
        subject = [] if self.subject_is_inherited else [PromptMessage(Party.CUSTOMER, self.subject)]
        return subject + self.conversation

    @property
    def new_text(self) -> str:
        """Returns the new messages without quoted lines, which in a mailed reply are our own words."""
        lines = (line for each in self.conversation if each.is_new for line in each.text.split("\n"))
        return "\n".join(line for line in lines if not line.startswith("> "))

    @property
    def could_be_thanks(self) -> bool:
        """Whatever the model says, a file, a question or a long text is never passed over as thanks."""
        has_files = any(each.is_new for each in self.attachments)
        return (
            not has_files
            and len(self.new_text) <= LONGEST_THANKS
            and QUESTION_MARKS.isdisjoint(self.new_text)
        )

    def evidence(self, citable: list[ToolCall], *, has_no_article: bool) -> Evidence:
        """Returns what a reply may draw on, besides the articles that it cites.

        Advice may recall a figure that the model once looked up. Any other result has to be current.
        """
        shown = [self.step] if self.step else []
        # A link among a service's values counts only if the tool may pass it on.
        authored, filled = ([], shown) if self.step_has_values else (shown, [])
        succeeded = [call for call in self.calls if call.status == CallStatus.SUCCEEDED]
        recalled = (
            [] if has_no_article else [call for call in succeeded if call.source != ToolCall.Source.CONTEXT]
        )
        files = [text for each in self.attachments for text in (each.name, each.text)]
        return Evidence(
            trusted=_texts_of(authored + self.runbook_steps)
            + [link for call in succeeded for link in call.links],
            conversation=[*customers_words(self.history), *self.conversation],
            given=[self.product, self.subject, *files, *_texts_of(filled)],
            # The model wrote a call's arguments, so they are facts only once it has changed something.
            lookups=[call.result for call in succeeded if call in citable or call in recalled]
            + [call.arguments for call in succeeded if not call.read_only],
        )


def _texts_of(steps: list[Step]) -> list[str]:
    return [text for step in steps for text in (step.text, step.help, *step.labels)]
