"""A chat as one step of the helpdesk agent sees it. All of it is read from the chat's steps."""

from collections import Counter
from typing import Any

from django.conf import settings
from django.utils.functional import cached_property

from agents.chats import moves
from agents.chats.helpdesk.supervisor import Action, Choice
from agents.chats.moves import Kind, Waiting
from agents.chats.ticket_offers import needs_a_ticket
from agents.grounding.citations import ground
from agents.grounding.conversation import transcript
from agents.grounding.evidence import Evidence
from agents.grounding.failed_advice import says_it_is_back
from agents.grounding.history import EarlierTicket, customers_words, earlier_tickets
from agents.grounding.local_answers import candidates
from agents.grounding.quotes import was_already_said
from agents.grounding.sources import merge_rankings
from agents.models import Chat, ChatStep
from agents.runner.search import Search
from knowledge.retrieval import Hit
from policies.models import AskSettings, Budget

WEB = "web:"
NOT_FOR_THE_MODEL = ("pages", "is_ungrounded")


class State:
    def __init__(self, chat: Chat) -> None:
        self.chat = chat
        self.steps = list(chat.steps.all())
        self.conversation = transcript(self.steps)
        self.typed = [step.text for step in self.steps if step.was_typed]
        self.written = "\n".join(self.typed)
        self.search = Search(chat.product, chat.language, chat.session.memory.get("restated", {}))

    def of(self, kind: Kind) -> list[ChatStep]:
        return [step for step in self.steps if step.kind == kind]

    def successes(self, action: str) -> list[dict[str, Any]]:
        return [step.data for step in self.of(Kind.RESULT) if step.action == action and step.data.get("ok")]

    @property
    def results(self) -> list[dict[str, Any]]:
        """Returns the actions' results for the supervisor. Web pages go in a section of their own."""
        return [
            {"action": step.action}
            | {name: value for name, value in step.data.items() if name not in NOT_FOR_THE_MODEL}
            for step in self.of(Kind.RESULT)
        ]

    @cached_property
    def history(self) -> list[EarlierTicket]:
        """Whoever chats has signed in, or is a stranger, who owns no ticket."""
        return earlier_tickets(self.chat.customer, product_id=self.chat.product_id)

    @cached_property
    def articles(self) -> list[Hit]:
        """Each step searches again, so that a withdrawn article drops out."""
        offered = [key for step in self.of(Kind.QUESTION) for key in step.data.get("articles", [])]
        reworded = [self.search.find(each["query"], limit=3) for each in self.successes("retry_kb")]
        recurring = self.history[:1] if says_it_is_back(self.search.query(self.typed)) else []
        found = self.search.find(*self.typed, *(each.problem for each in recurring), limit=3, keep=offered)
        return merge_rankings(*reversed(reworded), found)

    def needs_a_ticket(self, choice: Choice) -> bool:
        """Whether the choice would advise on, or ask about, a problem that a ticket can put right.

        A customer who writes on after seeing a draft is helped in the chat, as far as that goes.
        """
        if self.of(Kind.DRAFT):
            return False
        if choice.action == "propose_solution":
            return needs_a_ticket(self.chat.product, ground(choice.citations, self.articles).cited)
        return choice.action == "clarify" and needs_a_ticket(self.chat.product, candidates(self.articles)[:1])

    @property
    def evidence(self) -> Evidence:
        """A question or a search cites nothing, so it may draw on any of the articles."""
        conversation = [*customers_words(self.history), *self.conversation]
        return Evidence(articles=self.articles, conversation=conversation, given=[self.chat.product.name])

    @cached_property
    def pages(self) -> dict[str, dict[str, Any]]:
        found = [page for each in self.successes("web_search") for page in each["pages"]]
        return {f"{WEB}{number}": page for number, page in enumerate(found, start=1)}

    @property
    def web_pages(self) -> list[Hit]:
        """Returns the web pages as search hits, so that the same grounding check applies to them."""
        return [
            Hit(
                key=key,
                title=page["title"],
                problem_type="",
                feature="",
                passage=page["quotes"][0],
                passages=(*page["quotes"], page["url"]),
                is_excerpt=True,
                score=0,
                confidence=0,
            )
            for key, page in self.pages.items()
        ]

    @property
    def ticket_to_link(self) -> int | None:
        """Returns the ticket that the customer has just said is their problem."""
        last = self.steps[-1]
        if last.kind == Kind.CUSTOMER and last.data.get("to") == Waiting.LINK and last.data["accept"]:
            return self.of(Kind.LINK)[-1].data["ticket_id"]
        return None

    def has_said(self, text: str) -> bool:
        said = self.of(Kind.QUESTION) + self.of(Kind.SOLUTION)
        return was_already_said(text, (step.data.get("reply", step.text_in("en")) for step in said))

    def _ungrounded_in_a_row(self) -> int:
        count = 0
        for step in self.steps:
            count = 0 if step.kind == Kind.SOLUTION else count + bool(step.data.get("is_ungrounded"))
        return count

    def allowed_actions(self, caps: AskSettings, budget: Budget) -> list[Action]:
        """Returns what the supervisor may choose next. No action files a ticket: only the customer does."""
        used = Counter(step.action for step in self.of(Kind.ACTIVITY))
        consents = [step.data["accept"] for step in self.steps if step.data.get("to") == Waiting.CONSENT]
        may_search_the_web = caps.web_search and settings.REASONER == "claude" and all(consents)
        has_sources = bool(self.articles or self.pages)
        has_solutions_left = len(self.of(Kind.SOLUTION)) < budget.solutions
        may_repair = self._ungrounded_in_a_row() < 2  # One repair is allowed, as on a ticket.
        has_draft = bool(moves.current_draft(self.chat))
        rules: dict[Action, bool] = {
            "retry_kb": used["retry_kb"] < caps.tool_uses,
            "web_search": may_search_the_web and used["web_search"] < caps.tool_uses,
            "search_dups": used["search_dups"] < caps.tool_uses,
            "clarify": used["clarify"] < caps.questions,
            "classify": not used["classify"],
            "propose_solution": has_sources and has_solutions_left and may_repair,
            "offer_ticket": True,
            "write_draft": not has_draft,
            "await_user_confirm": has_draft,
            "abort": True,
        }
        return [action for action, is_allowed in rules.items() if is_allowed]
