"""Agents by domain. The runner and the router know them only through this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from agents.chats.subject import CHAT
from agents.subjects import Subject

if TYPE_CHECKING:
    from agents.runner.turn import Turn


class Agent(Protocol):
    def step(self) -> None:
        """Read the state, ask or do one thing, and commit it. Called until the turn is over."""


@dataclass(frozen=True)
class Registration:
    domain: str
    name: str
    factory: Callable[["Turn"], Agent]
    description: str
    tools: tuple[str, ...]
    enabled: Callable[[], bool]
    routable: bool  # the router may name it
    converses: bool  # a customer may start a chat with it
    subject: Subject
    for_staff: bool  # it never speaks to a customer, so draft mode lets it run


_agents: dict[str, Registration] = {}


def register_agent(
    domain: str,
    *,
    name: str,
    factory: Callable[["Turn"], Agent],
    description: str,
    tools: Sequence[str] = (),
    enabled: Callable[[], bool] = lambda: True,
    routable: bool = True,
    converses: bool = True,
    subject: Subject = CHAT,
    for_staff: bool = False,
) -> None:
    if domain in _agents:
        raise ValueError(f"An agent is already registered as {domain!r}.")
    _agents[domain] = Registration(
        domain, name, factory, description, tuple(tools), enabled, routable, converses, subject, for_staff
    )


def unregister_agent(domain: str) -> None:
    _agents.pop(domain, None)


def get_agent(domain: str) -> Registration:
    return _agents[domain]


def find_agent(domain: str) -> Registration | None:
    """For a domain from a request, or from a session, which may outlive its agent's registration."""
    return _agents.get(domain)


def disabled_domains() -> list[str]:
    return [domain for domain, agent in _agents.items() if not agent.enabled()]


def enabled_domains() -> list[str]:
    """Those that the router chooses among."""
    return [domain for domain, agent in _agents.items() if agent.routable and agent.enabled()]
