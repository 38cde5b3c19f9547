"""The local reasoner's rules for Ask and the helpdesk agent."""

from django.utils.text import Truncator

from agents.chats.ask.answering import KbAnswer, ToAnswer
from agents.chats.ask.router import Route, ToRoute
from agents.chats.helpdesk.specialists import (
    Clarification,
    Classification,
    ToClarify,
    ToClassify,
    ToDraft,
    WrittenDraft,
)
from agents.chats.helpdesk.supervisor import Action, Choice, ToSupervise
from agents.chats.ticket_drafts import plain_draft
from agents.diagnosis.local_rule import (
    CANDIDATES,
    CLEAR_MATCH,
    NO_MATCH,
    TOO_SHORT_TO_JUDGE,
    chosen_by_number,
    cite,
    quote_article,
    short_of_certain,
    which_one,
)
from agents.grounding.conversation import Said
from agents.models.domains import KB_ANSWER
from agents.reasoners import replies
from knowledge.retrieval import Hit
from knowledge.terms import stems_of
from tickets.models import Party


def answer(task: ToAnswer) -> KbAnswer:
    best = task.articles[0]
    confidence = short_of_certain(best.confidence)
    return KbAnswer(citations=[cite(best)], confidence=confidence, answer=quote_article(best))


def route(task: ToRoute) -> Route:
    asked = set(stems_of(task.question))
    shared = {domain: len(asked & set(stems_of(f"{domain} {text}"))) for domain, text in task.domains.items()}
    best = max(shared, key=lambda domain: (shared[domain], domain == KB_ANSWER))
    confidence = min(0.9, 0.5 + 0.15 * shared[best])
    return Route(
        domain=best, confidence=confidence, reason="Its description shares most words with the question."
    )


def supervise(task: ToSupervise) -> Choice:
    """Look for a duplicate; offer a clear match or ask once; otherwise draft a ticket."""
    told = [said.text for said in task.conversation if said.author == Party.AI]
    written = _written(task.conversation)
    taken = {result["action"] for result in task.results}
    best = chosen_by_number(written[-1], told[-1] if told else "", task.articles) or _clear_match(
        task.articles
    )
    is_new = best and quote_article(best) not in told and "propose_solution" not in taken
    is_unclear = len("".join(written)) < TOO_SHORT_TO_JUDGE or bool(_candidates(task.articles))
    will_try = not replies.wants_person("\n".join(written))
    wishes: dict[Action, object] = {
        "search_dups": "search_dups" not in taken,
        "propose_solution": will_try and is_new,
        "clarify": will_try and not best and not told and is_unclear and "clarify" not in taken,
        "classify": True,
        "write_draft": True,
        "await_user_confirm": True,
    }
    action = next(action for action, wanted in wishes.items() if wanted and action in task.allowed)
    if action == "propose_solution" and best:
        return Choice(action=action, query=None, citations=[cite(best)], reply=quote_article(best))
    return Choice(action=action, query=None, citations=[], reply=None)


def clarify(task: ToClarify) -> Clarification:
    is_vague = len("".join(_written(task.conversation))) < TOO_SHORT_TO_JUDGE
    candidates = _candidates(task.articles)
    return Clarification(question=which_one(candidates) if len(candidates) > 1 and not is_vague else "")


def classify(task: ToClassify) -> Classification:
    text = "\n".join(_written(task.conversation))
    return Classification(
        kind="other", category=_category(text, task.categories), severity=replies.severity(text)
    )


def write_draft(task: ToDraft) -> WrittenDraft:
    written = _written(task.conversation)
    draft = plain_draft(written)
    summary = Truncator(" ".join(draft["body"].split())).chars(240)
    return WrittenDraft(
        summary=summary,
        subject=draft["subject"],
        body=draft["body"],
        category=_category(draft["body"], task.categories),
    )


def _written(conversation: list[Said]) -> list[str]:
    return [said.text for said in conversation if said.author == Party.CUSTOMER and not said.is_press]


def _clear_match(articles: list[Hit]) -> Hit | None:
    return articles[0] if articles and articles[0].confidence >= CLEAR_MATCH else None


def _candidates(articles: list[Hit]) -> list[Hit]:
    return articles[:CANDIDATES] if articles and articles[0].confidence >= NO_MATCH else []


def _category(text: str, categories: list[str]) -> str | None:
    return next((name for name in categories if replies.shares_a_word(text, name)), None)
