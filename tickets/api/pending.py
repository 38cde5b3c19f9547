"""What a ticket is waiting for its customer to choose. The AI side knows, and the desk cannot import it."""

from collections.abc import Callable
from typing import Any

from tickets.models import Ticket

Source = Callable[[Ticket], dict[str, Any] | None]

_sources: list[Source] = []


def register(source: Source) -> Source:
    """What the source returns is shown to the ticket's customer."""
    _sources.append(source)
    return source


def of(ticket: Ticket) -> dict[str, Any] | None:
    """The sources' fields together, so that none hides another. Of two with one name the first stands."""
    choices = filter(None, (source(ticket) for source in reversed(_sources)))
    return {name: value for choice in choices for name, value in choice.items()} or None
