"""Starts due watches at each product's pace, on threads of their own, so that no turn waits for one."""

import logging
import threading
from collections.abc import Callable
from datetime import timedelta

from django.db import connection
from django.db.models import Exists, OuterRef
from django.utils import timezone

from agents.diagnosis.watches.runs import Run
from agents.models import Watch, WatchPace
from policies.models import Budget
from support.celery import stopping
from support.leases import Lease
from support.models import Product

logger = logging.getLogger(__name__)

# A service that has this many seconds' worth of calls unanswered gets no more until one ends.
OPEN_SECONDS = 2
SHORTEST_PAUSE, LONGEST_PAUSE = 0.01, 0.2

_starting = threading.Lock()
# Runs that end together take turns, or they could use up the process's database connections.
_finishing = threading.Lock()


def run_in_background() -> None:
    """Returns at once, so that it keeps none of the worker's threads."""
    if not _starting.locked():
        _spawn(start_due_watches)


def start_due_watches() -> None:
    """Gives each product its turn, until no watch is due. One thread in each process does this."""
    if not _starting.acquire(blocking=False):
        return
    try:
        while not stopping.is_set() and (paces := _paces_with_work()):
            budget = Budget.current()
            for pace in paces:
                start_next(pace, budget)
            connection.close()
            wait = min(pace.due_at for pace in paces if pace.due_at) - timezone.now()
            stopping.wait(min(max(wait.total_seconds(), SHORTEST_PAUSE), LONGEST_PAUSE))
    finally:
        _starting.release()


def start_next(pace: WatchPace, budget: Budget) -> None:
    """Starts the product's most urgent watch, if its pace allows a call now."""
    now = timezone.now()
    if (pace.due_at and pace.due_at > now) or not (lease := Lease.claim(pace)):
        return
    watches, rate = Watch.objects.filter(product=pace.product_id), budget.watch_calls
    pause = timedelta(seconds=1 / rate)
    try:
        if watches.filter(lease_until__gt=now).count() < rate * OPEN_SECONDS:
            watch = watches.claimable().order_by("priority", "due_at").first()
            run = Run.claim(watch) if watch else None
            if run and run.start():
                _spawn(lambda: _complete(run, budget.call_seconds))
            else:
                pause = timedelta(0)
    finally:
        # The pause counts from now, so a slow start never brings two calls closer together.
        pace.due_at = timezone.now() + pause
        lease.release(due_at=pace.due_at)


def _paces_with_work() -> list[WatchPace]:
    due = Watch.objects.claimable().filter(product=OuterRef("pk"))
    return [
        getattr(product, "watch_pace", None)
        or WatchPace.objects.get_or_create(product=product, defaults={"due_at": timezone.now()})[0]
        for product in Product.objects.filter(Exists(due)).select_related("watch_pace")
    ]


def _complete(run: Run, seconds: float) -> None:
    outcome = run.send(seconds=seconds)
    with _finishing:
        run.finish(outcome)


def _spawn(work: Callable[[], None]) -> None:
    def guarded() -> None:
        try:
            work()
        except Exception:  # The watch's lease runs out, and it is tried again.
            logger.exception("A background check failed.")
        finally:
            connection.close()

    threading.Thread(target=guarded, name="watch").start()
