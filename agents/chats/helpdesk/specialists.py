"""The clarifier, the classifier and the draft writer: each has its own prompt, and may have its own model."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from agents.chats.ticket_drafts import fitted
from agents.grounding.conversation import Said, without_middle
from agents.grounding.digest import digest
from agents.grounding.evidence import Evidence
from agents.grounding.sources import describe_articles
from agents.reasoners.base import Output, Schema, Section, Task, Text
from agents.reasoners.dates import describe_date, today
from agents.runner import Turn
from knowledge.retrieval import Hit
from policies.models import AskSettings
from support.models import Product


def describe_conversation(conversation: list[Said]) -> list[Section]:
    shown, middle = without_middle(conversation)
    messages = [{"from": said.author, "date": describe_date(said.at), "text": said.text} for said in shown]
    in_brief = [Section("untrusted_left_out_in_brief", digest(middle))] if middle else []
    return [today(), Section("untrusted_conversation", messages), *in_brief]


@dataclass(frozen=True)
class _OnAConversation(Task[Output]):
    conversation: list[Said]
    categories: list[str] = field(default_factory=list)
    articles: list[Hit] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)

    def sections(self) -> list[Section]:
        return [
            Section("categories", self.categories, public=True),
            Section("knowledge_base_data", describe_articles(self.articles), public=True),
            *describe_conversation(self.conversation),
            Section("findings", self.findings),
        ]


class Clarification(Schema):
    question: Text


class ToClarify(_OnAConversation[Clarification]):
    prompt = "clarify"
    output = Clarification


class Classification(Schema):
    kind: Literal["fault", "how_to", "account", "billing", "request", "other"]
    category: Text | None = Field(description="One of the categories given, or null.")
    severity: Literal["low", "medium", "high", "critical"]


class ToClassify(_OnAConversation[Classification]):
    prompt = "classify"
    output = Classification


class WrittenDraft(Schema):
    summary: Text = Field(description="The problem in a sentence or two.")
    subject: Text
    body: Text
    category: Text | None = Field(description="One of the categories given, or null.")


class ToDraft(_OnAConversation[WrittenDraft]):
    prompt = "write_draft"
    output = WrittenDraft


def clarify(turn: Turn, conversation: list[Said], articles: list[Hit]) -> str:
    task = ToClarify(conversation, articles=articles)
    return turn.ask(task, model=AskSettings.current().clarifier_model).output.question


def classify(turn: Turn, product: Product, conversation: list[Said]) -> dict[str, Any]:
    names = _categories(product)
    given = turn.ask(ToClassify(conversation, names), model=AskSettings.current().classifier_model).output
    return given.model_dump() | {"category": _known_category(product, given.category)}


def write_draft(
    turn: Turn, product: Product, conversation: list[Said], findings: dict[str, Any] | None = None
) -> dict[str, Any] | None:
    """A summary and a draft, or None if what the model wrote cannot be put in the customer's mouth."""
    names = _categories(product)
    task = ToDraft(conversation, names, findings=findings or {})
    given = turn.ask(task, model=AskSettings.current().draft_writer_model).output
    # The draft says what has been tried, so the AI's advice is a source for it too.
    told = [said.text for said in conversation]
    copied = " ".join(" ".join(told).split())
    # The customer's own words need no check, and may have been cut short in the middle of a figure.
    texts = [each for each in (given.summary, given.subject, given.body) if not _is_cut_from(copied, each)]
    if not (given.subject and given.body) or Evidence(
        trusted=told, said=conversation, given=[product.name]
    ).faults(*texts):
        return None
    draft = fitted(subject=given.subject, body=given.body, category=_known_category(product, given.category))
    return {"summary": given.summary or draft["subject"], "draft": draft}


def _is_cut_from(whole: str, text: str) -> bool:
    return text.endswith("…") and " ".join(text[:-1].split()) in whole


def _categories(product: Product) -> list[str]:
    return list(product.categories.values_list("name", flat=True))


def _known_category(product: Product, name: str | None) -> str | None:
    category = product.category_named(name)
    return category.name if category else None
