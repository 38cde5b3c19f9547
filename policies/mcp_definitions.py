"""What an MCP server says of a tool: its name, its description and its schemas."""

import hashlib
import json
from typing import Any

Definition = dict[str, Any]


def digest(value: Any) -> str:
    """PostgreSQL reorders keys and writes 1e30 out in full, and neither is a change."""
    alike = json.loads(json.dumps(value), parse_int=float)
    return hashlib.sha256(json.dumps(alike, sort_keys=True).encode()).hexdigest()


def same(one: Definition | None, other: Definition | None) -> bool:
    return digest(one) == digest(other)
