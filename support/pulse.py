"""Shows whether background work runs. Beat sends the pulse task and a worker runs it, so it needs both."""

import time

from django.core.cache import cache

SILENCE_SECONDS = 30  # This is six missed pulses in a row.


def record() -> None:
    cache.set("pulse", time.time(), timeout=None)


def last() -> float:
    """Returns the last pulse's Unix time, or 0 if there never was one."""
    return cache.get("pulse", 0)


def has_stopped() -> bool:
    return time.time() - last() > SILENCE_SECONDS
