"""A worker that is told to stop finishes the steps in flight, and leaves the rest of each turn to another."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.signals import worker_ready

from support.celery import stopping
from support.leases import Lease

logger = logging.getLogger(__name__)

GRACE_SECONDS = 15  # This is longer than a tool's default timeout, and shorter than `serve` waits.

_in_flight: set[Lease] = set()


@contextmanager
def in_flight(lease: Lease) -> Iterator[None]:
    _in_flight.add(lease)
    try:
        yield
    finally:
        _in_flight.discard(lease)


def give_back(lease: Lease) -> None:
    """The session stays due, so the next sweep wakes it."""
    if lease.give_back():
        logger.info("The turn was left to another worker.", extra={"fields": {"session_id": lease.pk}})


def release_all() -> None:
    for lease in _in_flight.copy():
        give_back(lease)


@worker_ready.connect
def _watch_for_shutdown(**kwargs: Any) -> None:
    threading.Thread(target=_exit_after_grace_period, daemon=True).start()


def _exit_after_grace_period() -> None:
    stopping.wait()
    time.sleep(GRACE_SECONDS)
    try:
        release_all()
    finally:
        os._exit(0)  # Celery would wait for its threads, and a thread cannot be interrupted.
