from dataclasses import dataclass

from agents.chats.ask.router import Route
from agents.models import Session
from agents.models.domains import HELPDESK, KB_ANSWER


@dataclass(frozen=True)
class Offer:
    domain: str
    trigger: Session.Trigger


def helpdesk_should_escalate(*, kb_resolved: bool, route: Route, floor: float) -> Offer | None:
    """Decides whether pages offer "Get help with this", and with which agent."""
    if route.domain != KB_ANSWER and route.confidence >= floor:
        return Offer(route.domain, Session.Trigger.LLM_ROUTER)
    return None if kb_resolved else Offer(HELPDESK, Session.Trigger.KB_UNRESOLVED)
