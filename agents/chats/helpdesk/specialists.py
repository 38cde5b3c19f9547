"""The clarifier, the classifier and the draft writer: each has its own prompt, and may have its own model."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from agents.chats.ticket_drafts import limited_draft, plain_draft
from agents.grounding import keywords
from agents.grounding import local_answers as local
from agents.grounding.conversation import PromptMessage, without_middle
from agents.grounding.digest import digest
from agents.grounding.evidence import Evidence
from agents.grounding.sources import describe_articles
from agents.grounding.wording import one_line
from agents.reasoners.base import Output, Schema, Section, Task, Text
from agents.reasoners.prompt_text import describe_date, today
from agents.runner import Turn
from knowledge.retrieval import Hit
from policies.models import AskSettings
from support.models import Product
from tickets.models import Party


def describe_conversation(conversation: list[PromptMessage]) -> list[Section]:
    shown, middle = without_middle(conversation)
    messages = [{"from": each.author, "date": describe_date(each.at), "text": each.text} for each in shown]
    in_brief = [Section("untrusted_left_out_in_brief", digest(middle))] if middle else []
    return [today(), Section("untrusted_conversation", messages), *in_brief]


def typed_by_customer(conversation: list[PromptMessage]) -> list[str]:
    return [each.text for each in conversation if each.author == Party.CUSTOMER and not each.is_press]


@dataclass(frozen=True)
class _ConversationTask(Task[Output]):
    conversation: list[PromptMessage]
    categories: list[str] = field(default_factory=list)
    articles: list[Hit] = field(default_factory=list)
    findings: dict[str, Any] = field(default_factory=dict)
    guidance: str = ""

    def sections(self) -> list[Section]:
        return [
            Section("categories", self.categories, public=True),
            Section("knowledge_base_data", describe_articles(self.articles), public=True),
            *describe_conversation(self.conversation),
            Section("findings", self.findings),
        ]

    def _category_named_in(self, text: str) -> str | None:
        return next((name for name in self.categories if keywords.shares_a_word(text, name)), None)


class Clarification(Schema):
    question: Text


class ClarifyTask(_ConversationTask[Clarification]):
    prompt = "clarify"
    output = Clarification

    def local_answer(self) -> Clarification:
        is_vague = len("".join(typed_by_customer(self.conversation))) < local.TOO_SHORT_TO_JUDGE
        hits = local.candidates(self.articles)
        return Clarification(question=local.which_one(hits) if len(hits) > 1 and not is_vague else "")


class Classification(Schema):
    kind: Literal["fault", "how_to", "account", "billing", "request", "other"]
    category: Text | None = Field(description="One of the categories given, or null.")
    severity: Literal["low", "medium", "high", "critical"]


class ClassifyTask(_ConversationTask[Classification]):
    prompt = "classify"
    output = Classification

    def local_answer(self) -> Classification:
        text = "\n".join(typed_by_customer(self.conversation))
        category = self._category_named_in(text)
        return Classification(kind="other", category=category, severity=keywords.severity(text))


class WrittenDraft(Schema):
    summary: Text = Field(description="The problem in a sentence or two.")
    subject: Text
    body: Text
    category: Text | None = Field(description="One of the categories given, or null.")


class WriteDraftTask(_ConversationTask[WrittenDraft]):
    prompt = "write_draft"
    output = WrittenDraft

    def local_answer(self) -> WrittenDraft:
        draft = plain_draft(typed_by_customer(self.conversation))
        draft["category"] = self._category_named_in(draft["body"])
        return WrittenDraft(summary=one_line(draft["body"], 240), **draft)


def clarify(turn: Turn, product: Product, conversation: list[PromptMessage], articles: list[Hit]) -> str:
    task = ClarifyTask(conversation, articles=articles, guidance=product.guidance)
    return turn.ask(task, model=AskSettings.current().clarifier_model).output.question


def classify(turn: Turn, product: Product, conversation: list[PromptMessage]) -> dict[str, Any]:
    names = _categories(product)
    given = turn.ask(ClassifyTask(conversation, names), model=AskSettings.current().classifier_model).output
    return given.model_dump() | {"category": _known_category(product, given.category)}


def write_draft(
    turn: Turn, product: Product, conversation: list[PromptMessage], findings: dict[str, Any] | None = None
) -> dict[str, Any] | None:
    """Returns a summary and a draft, or None if the draft is empty or invents a link or a figure."""
    names = _categories(product)
    task = WriteDraftTask(conversation, names, findings=findings or {})
    given = turn.ask(task, model=AskSettings.current().draft_writer_model).output
    # The draft says what has been tried, so the AI's advice is a source for it too.
    told = [each.text for each in conversation]
    copied = " ".join(" ".join(told).split())
    # The customer's own words need no check, and may have been cut short in the middle of a figure.
    texts = [each for each in (given.summary, given.subject, given.body) if not _is_cut_from(copied, each)]
    evidence = Evidence(trusted=told, conversation=conversation, given=[product.name])
    if not (given.subject and given.body) or evidence.faults(*texts):
        return None
    draft = limited_draft(
        subject=given.subject, body=given.body, category=_known_category(product, given.category)
    )
    return {"summary": given.summary or draft["subject"], "draft": draft}


def _is_cut_from(whole: str, text: str) -> bool:
    return text.endswith("…") and " ".join(text[:-1].split()) in whole


def _categories(product: Product) -> list[str]:
    return list(product.categories.values_list("name", flat=True))


def _known_category(product: Product, name: str | None) -> str | None:
    category = product.category_named(name)
    return category.name if category else None
