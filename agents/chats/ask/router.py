"""Names the agent that suits a question. It only ever advises: it files nothing and starts nothing."""

import logging
import re
from dataclasses import dataclass

from pydantic import Field

from agents.grounding.evidence import Evidence
from agents.models.domains import KB_ANSWER
from agents.reasoners.base import ReasonerError, Schema, Section, Task, Text
from agents.registry import enabled_domains, get_agent
from agents.runner import HandOff, Superseded, Turn
from knowledge.terms import stems_of
from policies.models import AskSettings

logger = logging.getLogger(__name__)

_VENDORS = re.compile(r"(?i)anthropic|claude|sonnet|\bopus\b|haiku|openai|gpt|gemini")


class Route(Schema):
    reason: Text = Field(description="One short sentence, which the customer may see.")
    domain: Text
    confidence: float = Field(ge=0, le=1, description="From 0 to 1.")


@dataclass(frozen=True)
class RouteTask(Task[Route]):
    prompt = "route"
    output = Route

    question: str
    domains: dict[str, str]

    def sections(self) -> list[Section]:
        return [Section("domains", self.domains, public=True), Section("untrusted_question", self.question)]

    def local_answer(self) -> Route:
        asked = set(stems_of(self.question))
        shared = {name: len(asked & set(stems_of(f"{name} {text}"))) for name, text in self.domains.items()}
        best = max(shared, key=lambda name: (shared[name], name == KB_ANSWER))
        reason = "Its description shares most words with the question."
        return Route(domain=best, confidence=min(0.9, 0.5 + 0.15 * shared[best]), reason=reason)


OFF = Route(domain=KB_ANSWER, confidence=1, reason="The router is off.")


def undecided(reason: str) -> Route:
    return Route(domain=KB_ANSWER, confidence=0, reason=reason)


def classify_domain(question: str, *, turn: Turn) -> Route:
    """This never raises. If the turn has ended meanwhile, the caller's next commit finds that out."""
    try:
        options = AskSettings.current()
        if not options.router_enabled:
            return OFF
        domains = {domain: get_agent(domain).description for domain in enabled_domains()}
        route = turn.ask(RouteTask(question, domains), model=options.router_model).output
    except ReasonerError:
        return undecided("The router got no usable answer from its model.")
    except (HandOff, Superseded):
        return undecided("The router was not allowed to run.")
    except Exception:
        logger.exception("The router failed.")
        return undecided("The router failed.")
    domain = next((name for name in domains if name.casefold() == route.domain.casefold()), None)
    if domain is None:
        return undecided("The router named an agent that is not enabled.")
    is_fit_to_show = not (_VENDORS.search(route.reason) or Evidence(given=[question]).faults(route.reason))
    reason = route.reason[:300] if is_fit_to_show else "Chosen by the router."
    return route.model_copy(update={"domain": domain, "reason": reason})
