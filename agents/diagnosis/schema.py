"""What the reasoner is told about a ticket, and what it proposes."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from agents.grounding.conversation import Said, without_middle
from agents.grounding.digest import digest
from agents.grounding.evidence import Evidence
from agents.grounding.history import EarlierTicket, customers_words, describe_history
from agents.grounding.sources import Citation, describe_articles
from agents.models import CallStatus, ToolCall
from agents.reasoners.base import Schema, Section, Task, Text
from agents.reasoners.dates import describe_date, today
from knowledge.retrieval import Hit
from policies.models import Tool
from runbooks.engine import Step
from support.redaction import redact

MOST_EARLIER_CALLS = 60
LONGEST_ARGUMENTS = 200  # characters, of an earlier call

Reading = Literal["none", "answer", "done", "not_helped", "fixed", "question", "unclear"]


class ToolUse(Schema):
    tool: Text
    # As text, because structured output has no way to say "an object of any shape".
    arguments: Text = Field(description="A JSON object that fits the tool's schema.")
    reason: Text = Field(description="Why, in a sentence, for the person who may have to approve it.")


# Evidence comes before the verdict, because the model writes the fields in this order.
class Proposal(Schema):
    search_query: Text | None = Field(description="One more search of the knowledge base, or null.")
    wants_person: bool = Field(description="A new customer message asks for a human.")
    reading: Reading = Field(description="What the customer's new reply means.")
    step_answer: Text | None = Field(description="Which of the runbook step's answers the reply gives.")
    summary: Text = Field(description="The problem in a sentence or two, for staff.")
    citations: list[Citation]
    problem_type: Text = Field(description="The problem_type of the article that fits best.")
    feature: Text | None
    possible_causes: list[Text]
    other_problems: list[Text] = Field(description="Separate problems in the ticket that are still open.")
    severity: Literal["low", "medium", "high", "critical"]
    confidence: float = Field(ge=0, le=1, description="From 0 to 1.")
    question: Text = Field(description="One question for the customer.")
    reply: Text = Field(description="The solution or answer for the customer, in Markdown.")
    reply_sources: list[Text] | None = Field(default=None, description="Keys of the articles that it uses.")
    tool_call: ToolUse | None = Field(description="A tool to use instead of replying now, or null.")
    lead_in: Text = Field(description="One short sentence to go ahead of a runbook's next step.")
    customer_language: Text | None = Field(description="Null if it is the language of the articles.")


@dataclass(frozen=True)
class ShownAttachment:
    """An attachment, as far as the reasoner is shown it."""

    name: str
    author: str
    is_new: bool
    text: str
    note: str  # why some or all of it is not shown
    jpeg: bytes | None


@dataclass(frozen=True)
class DiagnosisTask(Task[Proposal]):
    prompt = "diagnose"
    output = Proposal

    product: str
    category: str
    subject: str
    conversation: list[Said]  # the whole of it, though the model gets the middle of a long one in brief
    opening_at: int  # the place of the ticket's first message, which a chat may come before
    history: list[EarlierTicket]
    articles: list[Hit]
    newest_match: Hit | None  # for the customer's new reply alone
    is_reply: bool
    problem_type: str  # what the session last proceeded on
    confidence: float  # and how sure it was; the model is not told, or it would anchor on it
    solutions_given: int
    step: Step | None  # the runbook step that the customer was last given
    runbooks: list[str]  # the problem types that code will walk a runbook for
    tools: list[Tool]
    calls: list[ToolCall]
    earlier_calls: list[ToolCall]  # shown without their results
    may_search: bool
    faults: list[str]
    enclosures: list[ShownAttachment] = field(default_factory=list)
    runbook_steps: list[Step] = field(default_factory=list)  # all those of the runbook under way
    is_draft: bool = False  # staff will read the reply, and send it as their own

    @property
    def opening(self) -> str:
        return self.conversation[self.opening_at].text

    @property
    def new_text(self) -> str:
        """Without quoted lines, which in a mailed reply are our own words."""
        lines = (line for said in self.conversation if said.is_new for line in said.text.split("\n"))
        return "\n".join(line for line in lines if not line.startswith("> "))

    def evidence(self) -> Evidence:
        """What a reply may draw on, besides the articles that it cites."""
        steps = [self.step] if self.step else []
        succeeded = [call for call in self.calls if call.status == CallStatus.SUCCEEDED]
        files = [text for each in self.enclosures for text in (each.name, each.text)]
        return Evidence(
            trusted=[
                text for step in steps + self.runbook_steps for text in (step.text, step.help, *step.labels)
            ],
            said=[*customers_words(self.history), *self.conversation],
            given=[self.product, self.subject, *files],
            # The model wrote a call's arguments, so they are facts only once it has changed something.
            lookups=[call.result for call in succeeded]
            + [call.arguments for call in succeeded if not call.read_only],
        )

    def sections(self) -> list[Section]:
        shown, middle = without_middle(self.conversation, opening_at=self.opening_at)
        ticket = {
            "product": self.product,
            "category": self.category or None,
            "subject": self.subject,
            "messages_left_out": len(middle),
            "left_out_in_brief": digest(middle),
            "conversation": [
                {"from": each.author, "date": describe_date(each.at), "new": each.is_new, "text": each.text}
                for each in shown
            ],
        }
        state = {
            "drafting_for_staff": self.is_draft,
            "is_reply": self.is_reply,
            "current_problem_type": self.problem_type or None,
            "solutions_given": self.solutions_given,
            "problem_types_with_a_runbook": self.runbooks,
            "may_search": self.may_search,
            "faults_in_your_last_answer": self.faults,
        }
        step = self.step and {
            "kind": self.step.kind,
            "text": self.step.text or self.step.tool,
            "answers": self.step.labels,
            "help": self.step.help,
        }
        return [
            Section("tools", [_describe_tool(tool) for tool in self.tools], public=True),
            Section("knowledge_base_data", describe_articles(self.articles), public=True),
            Section("runbook_step", step, public=True),
            today(),
            *describe_history(self.history),
            Section("untrusted_ticket_data", ticket),
            *_describe_enclosures(self.enclosures),
            *_describe_earlier_calls(self.earlier_calls),
            Section("untrusted_tool_results", [_describe_call(call) for call in self.calls]),
            Section("desk_state", state),
        ]


def _describe_enclosures(enclosures: list[ShownAttachment]) -> list[Section]:
    files = [
        {
            "name": each.name,
            "from": each.author,
            "new": each.is_new,
            "text": each.text or None,
            "note": each.note or None,
        }
        for each in enclosures
    ]
    shown = [Section("untrusted_screenshot", each.name, jpeg=each.jpeg) for each in enclosures if each.jpeg]
    return [Section("untrusted_attachments", files), *shown] if files else []


def _describe_tool(tool: Tool) -> dict[str, Any]:
    return {
        "tool": tool.key,
        "description": tool.description,
        "arguments": tool.arguments,
        "changes_something": not tool.read_only,
    }


def _describe_call(call: ToolCall) -> dict[str, Any]:
    # As text, so that redaction sees each value beside its name.
    return {
        "tool": call.tool_key,
        "by": call.source,
        "arguments": json.dumps(call.arguments, ensure_ascii=False),
        "status": call.status,
        "result": json.dumps(call.result, ensure_ascii=False),
        "error": call.error or None,
        "may_retry": call.may_retry,
        "verdict": call.verdict if call.source == ToolCall.Source.CHECK else None,
    }


def _describe_earlier_calls(calls: list[ToolCall]) -> list[Section]:
    """Each once. Where there is no room for all, look-ups and checks give way to changes."""
    only_looked = {}
    for call in calls:
        arguments = redact(json.dumps(call.arguments, ensure_ascii=False))[:LONGEST_ARGUMENTS]
        only_looked[f"{call.tool_key} {arguments}: {call.verdict or call.status}"] = call.read_only
    kept = sorted(only_looked, key=lambda line: not only_looked[line])[-MOST_EARLIER_CALLS:]
    lines = [line for line in only_looked if line in kept]
    return [Section("untrusted_earlier_tool_calls", lines)] if lines else []


class Translation(Schema):
    translation: Text


@dataclass(frozen=True)
class StepToTranslate(Task[Translation]):
    prompt = "translate"
    output = Translation

    text: str
    language: str

    def sections(self) -> list[Section]:
        return [Section("text", self.text, public=True), Section("language", self.language)]
