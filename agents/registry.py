"""The agents, by domain. The runner and the router find every agent here, and import none."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from agents.models import Session
from agents.models.domains import DIAGNOSIS, KB_ANSWER
from agents.subjects import UNKNOWN, Subject


class Agent(Protocol):
    def step(self) -> None:
        """Reads the state, does one thing and commits it. The runner calls this until the turn is over."""


@dataclass(frozen=True, kw_only=True)
class Registration:
    domain: str
    name: str
    factory: Callable[[Any], Agent]  # It is called with the Turn.
    description: str
    tools: Sequence[str] = ()
    enabled: Callable[[], bool] = lambda: True
    routable: bool = True  # The router may choose it.
    converses: bool = True  # A customer may start a chat with it.
    subject: Subject | None = None  # None means a chat.
    for_staff: bool = False  # It never speaks to a customer, so draft mode lets it run.


_agents: dict[str, Registration] = {}


def register_agent(domain: str, **options: Any) -> None:
    """The options are the fields of `Registration`."""
    if domain in _agents:
        raise ValueError(f"An agent is already registered as {domain!r}.")
    _agents[domain] = Registration(domain=domain, **options)


def unregister_agent(domain: str) -> None:
    _agents.pop(domain, None)


def get_agent(domain: str) -> Registration:
    return _agents[domain]


def find_agent(domain: str) -> Registration | None:
    """A request may name an unknown domain, and a session may outlive its agent's registration."""
    return _agents.get(domain)


def subject_of(session: Session) -> Subject:
    """A session has a subject even if its agent is not registered any more, so that it can still end."""
    agent = find_agent(DIAGNOSIS if session.ticket_id else session.agent)
    is_chat = agent.subject is None if agent else hasattr(session, "chat")
    if is_chat:
        agent = get_agent(KB_ANSWER)
    return (agent and agent.subject) or UNKNOWN


def disabled_domains() -> list[str]:
    return [domain for domain, agent in _agents.items() if not agent.enabled()]


def enabled_domains() -> list[str]:
    """The router chooses among these."""
    return [domain for domain, agent in _agents.items() if agent.routable and agent.enabled()]
