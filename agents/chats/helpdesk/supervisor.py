"""What the supervisor is told, what it may choose, and what it answers."""

import json
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import Field

from agents.chats.helpdesk.specialists import describe_conversation
from agents.grounding.conversation import Said
from agents.grounding.history import EarlierTicket, describe_history
from agents.grounding.sources import Citation, describe_articles
from agents.reasoners.base import Schema, Section, Task, Text
from knowledge.retrieval import Hit
from policies.models import AskSettings

Action = Literal[
    "retry_kb",
    "web_search",
    "search_dups",
    "clarify",
    "classify",
    "propose_solution",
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
class ToSupervise(Task[Choice]):
    prompt = "supervise"
    output = Choice

    conversation: list[Said]
    articles: list[Hit]
    web_pages: list[Hit]
    results: list[dict[str, Any]]
    allowed: list[Action]
    steps_left: int
    history: list[EarlierTicket]

    def sections(self) -> list[Section]:
        pages = [
            {"article_key": page.key, "title": page.title, "passages": page.passages}
            for page in self.web_pages
        ]
        return [
            Section("knowledge_base_data", describe_articles(self.articles), public=True),
            Section("untrusted_web_pages", pages),
            *describe_history(self.history),
            *describe_conversation(self.conversation),
            Section(
                "untrusted_action_results", [json.dumps(each, ensure_ascii=False) for each in self.results]
            ),
            Section("desk_state", {"allowed_actions": self.allowed, "steps_left": self.steps_left}),
        ]


@dataclass(frozen=True)
class Progress:
    used: Counter[str]
    solutions_left: int
    has_sources: bool
    may_search_the_web: bool
    has_current_draft: bool
    ungrounded_in_a_row: int = 0  # solutions that the grounding check has refused


def allowed_actions(progress: Progress, caps: AskSettings) -> list[Action]:
    """A pure function. None of them files a ticket."""
    used = progress.used
    may_repair = progress.ungrounded_in_a_row < 2  # One repair is allowed, as on a ticket.
    rules: dict[Action, bool] = {
        "retry_kb": used["retry_kb"] < caps.tool_uses,
        "web_search": progress.may_search_the_web and used["web_search"] < caps.tool_uses,
        "search_dups": used["search_dups"] < caps.tool_uses,
        "clarify": used["clarify"] < caps.questions,
        "classify": not used["classify"],
        "propose_solution": progress.has_sources and progress.solutions_left > 0 and may_repair,
        "write_draft": not progress.has_current_draft,
        "await_user_confirm": progress.has_current_draft,
        "abort": True,
    }
    return [action for action, is_allowed in rules.items() if is_allowed]
