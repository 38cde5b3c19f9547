"""Compares JSON values so that storing one does not make it differ."""

import hashlib
import json
from typing import Any


def digest(value: Any) -> str:
    """PostgreSQL reorders keys and writes 1e30 out in full, and neither is a change."""
    alike = json.loads(json.dumps(value), parse_int=float)
    return hashlib.sha256(json.dumps(alike, sort_keys=True).encode()).hexdigest()


def same(one: Any, other: Any) -> bool:
    return digest(one) == digest(other)
