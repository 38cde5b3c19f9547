from dataclasses import dataclass
from typing import Any

from policies.models import Tool
from policies.outcomes import Outcome


@dataclass(frozen=True)
class Subject:
    """Whom a call is about. The server fills this in."""

    email: str
    name: str
    customer_id: int
    ticket_id: int


def call(
    tool: Tool, *, subject: Subject, arguments: dict[str, Any], idempotency_key: str, seconds: float
) -> Outcome:
    raise NotImplementedError
