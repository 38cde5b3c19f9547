"""Carries out the supervisor's actions. Each does its slow work, and returns a function that writes."""

import logging
from collections.abc import Callable
from typing import Any

from agents.chats import moves, notices
from agents.chats.helpdesk import specialists
from agents.chats.helpdesk.state import State
from agents.chats.helpdesk.supervisor import Choice
from agents.chats.moves import Kind, Outcome, Waiting
from agents.duplicates.search import find_duplicates
from agents.grounding.citations import ground
from agents.grounding.failed_advice import failed_on
from agents.grounding.freshness import ArticleChanges, Snapshot
from agents.grounding.notices import TELL_ME_MORE, from_reasoner
from agents.grounding.wording import are_comparable
from agents.models import Chat
from agents.reasoners.base import ReasonerError
from agents.reasoners.web import WebSearch
from agents.runner import Turn
from knowledge.retrieval import retrieve
from policies.models import AskSettings, ConfidencePolicy
from support.notices import NoticeKind, text_of
from support.redaction import redact

logger = logging.getLogger(__name__)

Commit = Callable[[Chat], object]

LONGEST_QUERY = 300
MOST_PAUSES = 3


def succeeded(action: str, **data: Any) -> Commit:
    return lambda chat: chat.steps.create(kind=Kind.RESULT, action=action, data={"ok": True, **data})


def failed(action: str, error: str, **data: Any) -> Commit:
    return lambda chat: chat.steps.create(
        kind=Kind.RESULT, action=action, data={"ok": False, "error": error, **data}
    )


def retry_kb(turn: Turn, state: State, choice: Choice) -> Commit:
    if not choice.query:
        return failed("retry_kb", "It needs a query.")
    query = choice.query[:LONGEST_QUERY]
    try:
        hits = retrieve(product=state.chat.product, query=query, language=state.chat.language, limit=3)
    except Exception:
        logger.exception("A chat's search of the knowledge base failed.")
        return failed("retry_kb", "The search failed. That does not mean that there is no article.")
    return succeeded("retry_kb", query=query, found=[hit.key for hit in hits])


def search_dups(turn: Turn, state: State, choice: Choice) -> Commit:
    text = "\n".join(filter(None, [(choice.query or "")[:LONGEST_QUERY], state.written]))
    try:
        found = find_duplicates(product=state.chat.product, customer=state.chat.customer, text=text)
    except Exception:
        logger.exception("A chat's search for duplicates failed.")
        return failed("search_dups", "The search failed. That does not mean that there is no duplicate.")
    offered = {step.data["ticket_id"] for step in state.of(Kind.LINK)}
    likely = next((each for each in found if each.is_likely and each.ticket_id not in offered), None)

    def commit(chat: Chat) -> None:
        succeeded("search_dups", offered_to_the_customer=likely and likely.title)(chat)
        if likely:
            offer = notices.SAME_AS_TICKET if likely.is_own else notices.SAME_AS_ISSUE
            moves.wait_for(
                chat, Waiting.LINK, offer(title=likely.title), data={"ticket_id": likely.ticket_id}
            )

    return commit


def ask_consent(turn: Turn, state: State, choice: Choice) -> Commit:
    """The customer is shown the exact query that would be sent."""
    query = " ".join(redact(choice.query or "").split())[:LONGEST_QUERY].replace("`", "'")
    if not query:
        return failed("web_search", "It needs a query.")
    # A query may name any site, because it is shown as code and not as a link.
    if figures := state.evidence.unsupported_figures(query):
        return failed("web_search", f"The query has figures that are in no source: {', '.join(figures)}.")
    request = notices.MAY_I_SEARCH(query=query)
    return lambda chat: moves.wait_for(chat, Waiting.CONSENT, request, data={"query": query})


def search_the_web(turn: Turn, query: str) -> Commit:
    options = AskSettings.current()
    if not options.web_search:
        return failed("web_search", "Web search has been switched off.")
    task = WebSearch(query, options.web_domains)
    try:
        for _ in range(MOST_PAUSES + 1):
            found = turn.ask(task).output
            if not found.paused:
                if found.error and not found.pages:
                    return failed("web_search", found.error)
                return succeeded("web_search", query=query, pages=[page.model_dump() for page in found.pages])
            task = WebSearch(query, options.web_domains, so_far=found.paused)
    except ReasonerError as error:
        return failed("web_search", error.detail)
    return failed("web_search", "The search did not finish.")


def clarify(turn: Turn, state: State, choice: Choice) -> Commit:
    written = specialists.clarify(turn, state.chat.product, state.conversation, state.articles)
    words = from_reasoner(written) or TELL_ME_MORE()
    question = text_of(words, "en")
    if state.has_said(question):
        return failed("clarify", "That question has been asked already.")
    if errors := state.evidence.faults(question):
        return failed("clarify", " ".join(errors))
    data = {"articles": [hit.key for hit in state.articles[:3]]}
    return lambda chat: moves.wait_for(chat, Waiting.ANSWER, words, data=data)


def classify(turn: Turn, state: State, choice: Choice) -> Commit:
    return succeeded("classify", **specialists.classify(turn, state.chat.product, state.conversation))


def propose_solution(turn: Turn, state: State, choice: Choice) -> Commit:
    reply = choice.reply or ""
    grounding = ground(choice.citations, state.articles + state.web_pages)
    errors = grounding.faults(needs_quote=True, messages=[reply], evidence=state.evidence)
    is_ungrounded = bool(errors)
    if not reply or state.has_said(reply):
        errors.append("The reply is empty, or has been given already.")
    elif failed_on(reply, state.history, written=state.search.in_both_languages(state.typed)):
        errors.append("The customer was given this advice on an earlier ticket, and it did not last.")
    if grounding.is_for_a_person(ConfidencePolicy.ruling(product_id=state.chat.product_id, category_id=None)):
        errors.append("This kind of problem always goes to a person. Write a draft.")
    if errors:
        return failed("propose_solution", " ".join(errors), is_ungrounded=is_ungrounded)
    used = grounding.sources_of(reply)
    # When words cannot be compared, a web page counts as used, so that the customer is warned.
    citations = [
        each | {"url": state.pages[each["key"]]["url"]} if each["key"] in state.pages else each
        for each in grounding.citations
        if each in used or (each["key"] in state.pages and not are_comparable(each["quote"], reply))
    ]
    warning = notices.FROM_THE_WEB() if any("url" in each for each in citations) else ""
    words = [warning, from_reasoner(reply)]
    sources = [Snapshot(**each) for each in state.steps[-1].data.get("sources", [])]

    def commit(chat: Chat) -> None:
        if ArticleChanges(sources, product_id=chat.product_id, reply=reply).is_outdated:
            failed("propose_solution", "An article changed meanwhile. Write the reply again.")(chat)
        else:
            moves.wait_for(chat, Waiting.FEEDBACK, words, citations=citations, data={"reply": reply})

    return commit


def offer_ticket(turn: Turn, state: State, choice: Choice) -> Commit:
    """The draft is in the customer's own words, so they wait for no model."""
    return lambda chat: moves.offer_draft(chat, notices.DRAFT_FOR_ACCOUNT)


def write_draft(turn: Turn, state: State, choice: Choice) -> Commit:
    findings = next(iter(state.successes("classify")), {})
    written = specialists.write_draft(turn, state.chat.product, state.conversation, findings)
    if written is None:
        return failed(
            "write_draft", "The draft was empty, or had a link or a figure that the customer did not give."
        )
    return succeeded("write_draft", draft=written["draft"])


def await_user_confirm(turn: Turn, state: State, choice: Choice) -> Commit:
    return moves.offer_draft


def abort(turn: Turn, state: State, choice: Choice) -> Commit:
    return lambda chat: moves.finish(chat, Outcome.ABORTED, notices.ENDED_BY_AGENT())


# Each action has a handler, and a line that the customer sees while it runs.
ACTIONS: dict[str, tuple[Callable[[Turn, State, Choice], Commit], NoticeKind]] = {
    "retry_kb": (retry_kb, notices.SEARCHING_AGAIN),
    "web_search": (ask_consent, notices.PREPARING_WEB_SEARCH),
    "search_dups": (search_dups, notices.CHECKING_ISSUES),
    "clarify": (clarify, notices.CLARIFYING),
    "classify": (classify, notices.CLASSIFYING),
    "propose_solution": (propose_solution, notices.CHECKING_ANSWER),
    "offer_ticket": (offer_ticket, notices.PREPARING_DRAFT),
    "write_draft": (write_draft, notices.DRAFTING),
    "await_user_confirm": (await_user_confirm, notices.PREPARING_DRAFT),
    "abort": (abort, notices.ENDING),
}
