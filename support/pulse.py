"""Whether background work is being done. Beat sends a task and a worker runs it, so a pulse needs both."""

import time

from django.core.cache import cache

SILENCE_SECONDS = 30  # six missed in a row


def record() -> None:
    cache.set("pulse", time.time(), timeout=None)


def last() -> float:
    """In seconds since 1970, and 0 if there never was one."""
    return cache.get("pulse", 0)


def has_stopped() -> bool:
    return time.time() - last() > SILENCE_SECONDS
