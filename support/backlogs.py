"""Processes rows that are waiting for a worker."""

import threading
from collections import defaultdict
from collections.abc import Callable
from typing import TypeVar

from django.db.models import Model, QuerySet

from support.celery import stopping

Row = TypeVar("Row", bound=Model)

_busy: defaultdict[type[Model], threading.Lock] = defaultdict(threading.Lock)


def process_backlog(rows: QuerySet[Row], handle: Callable[[Row], None]) -> None:
    """Handles the rows oldest first, until none is left. `handle` must take its row out of `rows`.

    It does nothing while another thread of this process handles them. Otherwise a burst would fill the worker
    with tasks that all handle the same rows, and no turn would run.
    """
    lock = _busy[rows.model]
    if not lock.acquire(blocking=False):
        return
    try:
        while not stopping.is_set() and (row := rows.order_by("pk").first()):
            handle(row)
    finally:
        lock.release()
