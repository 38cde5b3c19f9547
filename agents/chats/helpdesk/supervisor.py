"""What the supervisor is told, and what it answers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from agents.chats.helpdesk.specialists import describe_conversation, typed_by_customer
from agents.grounding import keywords
from agents.grounding import local_answers as local
from agents.grounding.conversation import PromptMessage
from agents.grounding.history import EarlierTicket, describe_history
from agents.grounding.sources import Citation, describe_articles
from agents.reasoners.base import Schema, Section, Task, Text
from knowledge.retrieval import Hit
from tickets.models import Party

Action = Literal[
    "retry_kb",
    "web_search",
    "search_dups",
    "clarify",
    "classify",
    "propose_solution",
    "offer_ticket",
    "write_draft",
    "await_user_confirm",
    "abort",
]


class Choice(Schema):
    action: Action
    query: Text | None = Field(description="For retry_kb, web_search and search_dups.")
    citations: list[Citation] = Field(description="For propose_solution.")
    reply: Text | None = Field(description="For propose_solution: what the customer reads, in Markdown.")


@dataclass(frozen=True)
class SuperviseTask(Task[Choice]):
    prompt = "supervise"
    output = Choice

    conversation: list[PromptMessage]
    articles: list[Hit]
    web_pages: list[Hit]
    results: list[dict[str, Any]]
    allowed: list[Action]
    steps_left: int
    history: list[EarlierTicket]
    guidance: str = ""
    tools: Sequence[str] = ()

    def sections(self) -> list[Section]:
        pages = [
            {"article_key": page.key, "title": page.title, "passages": page.passages}
            for page in self.web_pages
        ]
        return [
            Section("knowledge_base_data", describe_articles(self.articles), public=True),
            Section("tools_on_a_ticket", self.tools, public=True),
            Section("untrusted_web_pages", pages),
            *describe_history(self.history),
            *describe_conversation(self.conversation),
            Section(
                "untrusted_action_results", [json.dumps(each, ensure_ascii=False) for each in self.results]
            ),
            Section("desk_state", {"allowed_actions": self.allowed, "steps_left": self.steps_left}),
        ]

    def local_answer(self) -> Choice:
        """Looks for a duplicate, then offers a clear match or asks once, and otherwise drafts a ticket."""
        told = [each.for_matching for each in self.conversation if each.author == Party.AI]
        written = typed_by_customer(self.conversation)
        taken = {result["action"] for result in self.results}
        best = local.chosen_by_number(written[-1], told[-1] if told else "", self.articles)
        if not best and self.articles and self.articles[0].confidence >= local.CLEAR_MATCH:
            best = self.articles[0]
        is_new = best and local.quote_article(best) not in told and "propose_solution" not in taken
        is_unclear = len("".join(written)) < local.TOO_SHORT_TO_JUDGE or local.candidates(self.articles)
        will_try = not keywords.wants_person("\n".join(written))
        wishes: dict[Action, object] = {
            "search_dups": "search_dups" not in taken,
            "propose_solution": will_try and is_new,
            "clarify": will_try and not best and not told and is_unclear and "clarify" not in taken,
            "classify": True,
            "write_draft": True,
            "await_user_confirm": True,
        }
        action = next(action for action, wanted in wishes.items() if wanted and action in self.allowed)
        if action == "propose_solution" and best:
            reply = local.quote_article(best)
            return Choice(action=action, query=None, citations=[local.cite(best)], reply=reply)
        return Choice(action=action, query=None, citations=[], reply=None)
