"""What the reasoner is told about a ticket, and what it proposes."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from agents.reasoners.base import Schema, Section, Task, Text
from knowledge.retrieval import Hit

Reading = Literal["none", "answer", "done", "not_helped", "fixed", "question", "unclear"]


class Citation(Schema):
    article_key: Text
    quote: Text = Field(description="Copied word for word from one passage of that article.")


# Evidence comes before the verdict, because the model writes the fields in this order.
class Proposal(Schema):
    search_query: Text | None = Field(description="One more search of the knowledge base, or null.")
    wants_person: bool = Field(description="A new customer message asks for a human.")
    reading: Reading = Field(description="What the customer's new reply means.")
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
    needs_person: bool = Field(description="Only staff can do what is needed.")


@dataclass(frozen=True)
class Said:
    author: str
    text: str
    is_new: bool


@dataclass(frozen=True)
class Brief(Task[Proposal]):
    prompt = "diagnose"

    product: str
    category: str
    subject: str
    conversation: list[Said]
    left_out: int  # messages from the middle of a long conversation
    articles: list[Hit]
    newest_match: Hit | None  # for the customer's new reply alone
    is_reply: bool
    problem_type: str  # what the session last proceeded on
    confidence: float  # and how sure it was; the model is not told, or it would anchor on it
    solutions_given: int
    may_search: bool
    faults: list[str]

    @property
    def output(self) -> type[Proposal]:
        return Proposal

    @property
    def new_text(self) -> str:
        return "\n".join(said.text for said in self.conversation if said.is_new)

    def sections(self) -> list[Section]:
        articles = [
            {
                "article_key": hit.key,
                "title": hit.title,
                "problem_type": hit.problem_type,
                "feature": hit.feature or None,
                "passages": hit.passages,
            }
            for hit in self.articles
        ]
        ticket = {
            "product": self.product,
            "category": self.category or None,
            "subject": self.subject,
            "messages_left_out": self.left_out,
            "conversation": [
                {"from": each.author, "new": each.is_new, "text": each.text} for each in self.conversation
            ],
        }
        state = {
            "is_reply": self.is_reply,
            "current_problem_type": self.problem_type or None,
            "solutions_given": self.solutions_given,
            "may_search": self.may_search,
            "faults_in_your_last_answer": self.faults,
        }
        return [
            Section("knowledge_base_data", articles, public=True),
            Section("untrusted_ticket_data", ticket),
            Section("desk_state", state),
        ]
