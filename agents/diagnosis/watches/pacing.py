"""Starts due watches at each product's pace, on threads of their own, so that no turn waits for one."""

import logging
import threading
from collections.abc import Callable
from datetime import datetime, timedelta

from django.db import connection
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from agents.diagnosis.watches.runs import Run
from agents.models import Watch, WatchPace
from policies.models import Budget
from support.celery import stopping
from support.leases import Lease
from support.models import Product
from support.prepared import prepared, with_related

logger = logging.getLogger(__name__)

# A service that has this many seconds' worth of calls unanswered gets no more until one ends.
OPEN_SECONDS = 2
# Watches that turn out to be over are spaced out too, so that thousands of them never crowd out a turn.
PAUSE_WITHOUT_A_CALL = timedelta(milliseconds=40)
LONGEST_PAUSE = 0.25  # After this many seconds, another product may have a watch that is due.

_starting = threading.Lock()
# Runs that end together take turns, or they could use up the process's database connections.
_finishing = threading.Lock()


def run_in_background() -> None:
    """Returns at once, so that it keeps none of the worker's threads."""
    if not _starting.locked():
        _spawn(start_due_watches)


def start_due_watches() -> None:
    """Gives each product its turn, until no watch is due. One thread in each process does this.

    It leaves a product to any worker that is quicker, because two would only poll for the same turns.
    """
    if not _starting.acquire(blocking=False):
        return
    try:
        while not stopping.is_set() and (paces := _free_paces_with_work()):
            budget = Budget.current()
            next_turns = [turn for pace in paces if (turn := start_next(pace, budget))]
            if not next_turns:
                return
            connection.close()
            stopping.wait(min((min(next_turns) - timezone.now()).total_seconds(), LONGEST_PAUSE))
    finally:
        _starting.release()


def start_next(pace: WatchPace, budget: Budget) -> datetime | None:
    """Starts the product's most urgent watch, if its pace allows a call now.

    It returns the time of the product's next turn, or None if another worker has taken this one.
    """
    now = timezone.now()
    if pace.due_at and pace.due_at > now:
        return pace.due_at
    if not (lease := Lease.claim(pace)):
        return None
    pause = timedelta(seconds=1 / budget.watch_calls)
    try:
        has_room = len(_running(pace.product_id, now)) < budget.watch_calls * OPEN_SECONDS
        if has_room and (watch := _most_urgent.first(pace.product_id, now)):
            run = Run.claim(watch)
            if run and run.start():
                _spawn(lambda: _complete(run, budget.call_seconds))
            else:
                pause = min(pause, PAUSE_WITHOUT_A_CALL)
    finally:
        # The pause counts from now, so a slow start never brings two calls closer together.
        next_turn = timezone.now() + pause
        lease.release(due_at=next_turn)
    return next_turn


def _free_paces_with_work() -> list[WatchPace]:
    now = timezone.now()
    paces = [
        getattr(product, "watch_pace", None)
        or WatchPace.objects.get_or_create(product=product, defaults={"due_at": now})[0]
        for product in _products_with_work(now)
    ]
    return [pace for pace in paces if not pace.lease_until or pace.lease_until < now]


@prepared
def _products_with_work(now: datetime) -> QuerySet[Product]:
    # Unlike Exists, this stops at a product's first due watch whatever plan the database picks.
    due = Watch.objects.claimable(now).filter(product=OuterRef("pk")).order_by("priority", "due_at")
    products = Product.objects.alias(first=Subquery(due.values("pk")[:1])).filter(first__isnull=False)
    return with_related(products, "watch_pace")


@prepared
def _running(product_id: int, now: datetime) -> QuerySet[Watch, int]:
    return Watch.objects.filter(product=product_id, lease_until__gt=now).values_list("id", flat=True)


@prepared
def _most_urgent(product_id: int, now: datetime) -> QuerySet[Watch]:
    return Watch.objects.claimable(now).filter(product=product_id).order_by("priority", "due_at")[:1]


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
