"""The agent behind Ask: one question, one cited answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field

from agents.chats import moves, notices
from agents.chats.ask.router import OFF, Route, classify_domain, undecided
from agents.chats.ticket_offers import needs_a_ticket, ticket_tools
from agents.grounding import local_answers as local
from agents.grounding.citations import ground
from agents.grounding.evidence import Evidence
from agents.grounding.notices import from_reasoner
from agents.grounding.sources import Citation, describe_articles
from agents.models import Session
from agents.models.domains import HELPDESK, KB_ANSWER
from agents.reasoners.base import Schema, Section, Task, Text
from agents.reasoners.prompt_text import today
from agents.runner import Turn
from agents.runner.search import Search
from knowledge.retrieval import Hit
from policies.models import AskSettings, Band, ConfidencePolicy
from support.notices import Words, compose


class KbAnswer(Schema):
    search_query: Text | None = Field(default=None, description="The question in the articles' language.")
    needs_account: bool = Field(default=False, description="It takes a look at, or a change to, the account.")
    citations: list[Citation]
    confidence: float = Field(ge=0, le=1, description="From 0 to 1.")
    answer: Text = Field(description="For the customer, in Markdown.")


@dataclass(frozen=True)
class AnswerTask(Task[KbAnswer]):
    prompt = "answer"
    output = KbAnswer

    question: str
    articles: list[Hit]
    grounding_errors: list[str]
    guidance: str = ""
    tools: list[str] = field(default_factory=list)
    may_search: bool = False

    def sections(self) -> list[Section]:
        return [
            Section("knowledge_base_data", describe_articles(self.articles), public=True),
            Section("tools_on_a_ticket", self.tools, public=True),
            today(),
            Section("untrusted_question", self.question),
            Section("may_search", self.may_search),
            Section("faults_in_your_last_answer", self.grounding_errors),
        ]

    def local_answer(self) -> KbAnswer:
        best = self.articles[0]
        confidence = local.short_of_certain(best.confidence)
        return KbAnswer(citations=[local.cite(best)], confidence=confidence, answer=local.quote_article(best))


def helpdesk_should_escalate(*, kb_resolved: bool, route: Route, floor: float) -> tuple[str, str] | None:
    """Returns the agent behind "Get help with this" and the session's trigger, or None for no offer."""
    if route.domain != KB_ANSWER and route.confidence >= floor:
        return route.domain, Session.Trigger.LLM_ROUTER
    return None if kb_resolved else (HELPDESK, Session.Trigger.KB_UNRESOLVED)


def result(
    route: Route | None = None,
    answer: Words = "",
    citations: Sequence[Mapping[str, str]] = (),
    *,
    kb_resolved: bool = False,
    offer_ticket: bool = False,
    language: str = "",
) -> dict[str, Any]:
    """With no answer, this returns what the customer gets when no model can be used."""
    options = AskSettings.current()
    route = route or (undecided("The router did not run.") if options.router_enabled else OFF)
    offer = helpdesk_should_escalate(kb_resolved=kb_resolved, route=route, floor=options.router_floor)
    domain, trigger = offer or (None, None)
    metadata = {
        "kb_resolved": kb_resolved,
        "router_decision": route.model_dump(),
        "offer_helpdesk": offer is not None,
        "offered_domain": domain,
        "offered_by": trigger,
        "offer_ticket": offer_ticket,
    }
    text, parts = compose(answer or notices.NOT_AVAILABLE(), language)
    return {"answer": text, "parts": parts, "citations": list(citations), "metadata": metadata}


class AnswerAgent:
    def __init__(self, turn: Turn) -> None:
        self.turn, self.session = turn, turn.session

    def step(self) -> None:
        if "route" in self.session.memory:
            self._answer(Route(**self.session.memory["route"]), self.session.memory.get("faults", []))
            return
        route = classify_domain(self.session.chat.question, turn=self.turn)
        with self.turn.commit():
            chat = self.session.chat
            self.session.memory, chat.result = (
                {"route": route.model_dump()},
                result(route, language=chat.language),
            )
            chat.save()
            chat.add_step(moves.Kind.ACTIVITY, notices.READING())

    def _answer(self, route: Route, earlier_errors: list[str]) -> None:
        chat = self.session.chat
        search = Search(chat.product, chat.language, self.session.memory.get("restated", {}))
        if search.restate([chat.question], turn=self.turn):
            self._keep(search)
            return
        articles = search.find(chat.question)
        if not articles:
            with self.turn.commit():
                self._finish(route, notices.NO_ANSWER())
            return
        may_search = not (earlier_errors or search.is_settled(chat.question))
        tools = ticket_tools(chat.product)
        task = AnswerTask(chat.question, articles, earlier_errors, chat.product.guidance, tools, may_search)
        given = self.turn.ask(task).output
        if may_search and given.search_query:
            search.remember(chat.question, given.search_query)
            self._keep(search)
            return
        grounding = ground(given.citations, articles)
        asked = Evidence(given=[chat.question, chat.product.name])
        errors = grounding.faults(needs_quote=True, messages=[given.answer], evidence=asked)
        sources = grounding.sources_of(given.answer)

        with self.turn.commit():
            chat = self.session.chat
            grounding.require_current(chat.product_id, reply=given.answer)
            policy = ConfidencePolicy.ruling(product_id=chat.product_id, category_id=None)
            band = policy.thresholds.band(given.confidence)
            may_answer = band != Band.LOW and given.answer and not grounding.is_for_a_person(policy)
            offer = given.needs_account or (
                band != Band.LOW and needs_a_ticket(chat.product, grounding.cited)
            )
            if may_answer and errors and not earlier_errors:
                self.session.memory["faults"] = errors
            elif may_answer and not errors:
                answer = from_reasoner(given.answer)
                self._finish(route, answer, sources, kb_resolved=band == Band.HIGH, offer_ticket=offer)
            else:
                notice = notices.NEEDS_ACCOUNT if offer else notices.NO_ANSWER
                self._finish(route, notice(), offer_ticket=offer)

    def _keep(self, search: Search) -> None:
        with self.turn.commit():
            self.session.memory["restated"] = search.restated

    def _finish(
        self,
        route: Route,
        answer: Words,
        sources: Sequence[Mapping[str, str]] = (),
        *,
        kb_resolved: bool = False,
        offer_ticket: bool = False,
    ) -> None:
        chat = self.session.chat
        chat.result = result(
            route, answer, sources, kb_resolved=kb_resolved, offer_ticket=offer_ticket, language=chat.language
        )
        moves.finish(chat, moves.Outcome.ANSWERED)
