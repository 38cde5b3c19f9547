"""A worker that is told to stop finishes the steps in flight, and leaves the rest of each turn to another."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery.signals import worker_ready

from agents.models import Session
from agents.runner import leases
from support.celery import stopping

PATIENCE_SECONDS = 15  # longer than a tool's default timeout, and shorter than `serve` waits

_in_flight: set[tuple[int, int]] = set()


@contextmanager
def in_flight(session: Session) -> Iterator[None]:
    held = (session.pk, session.fence)
    _in_flight.add(held)
    try:
        yield
    finally:
        _in_flight.discard(held)


def release_all() -> None:
    for session_id, fence in _in_flight.copy():
        leases.release(session_id, fence)


@worker_ready.connect
def _watch(**kwargs: Any) -> None:
    threading.Thread(target=_lose_patience, daemon=True).start()


def _lose_patience() -> None:
    stopping.wait()
    time.sleep(PATIENCE_SECONDS)
    try:
        release_all()
    finally:
        os._exit(0)  # Celery would wait for its threads, and a thread cannot be interrupted
