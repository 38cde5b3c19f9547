"""A lease gives a due row to one worker at a time. If that worker dies, the lease runs out and frees the row.

No transaction stays open while the work is done. Instead each claim raises the row's `fence`, and a worker's
writes match the row only while the fence is the one that it claimed.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import datetime, timedelta
from typing import Any, ClassVar, Self, TypeVar

from django.db import DatabaseError, connection, models, transaction
from django.db.models import F, Q
from django.utils import timezone

logger = logging.getLogger(__name__)

Row = TypeVar("Row", bound="LeasedModel")


class LeaseLost(Exception):
    """The lease was revoked, or it ran out and another worker claimed the row."""


class LeasedQuerySet(models.QuerySet[Row]):
    def claimable(self, now: datetime | None = None) -> Self:
        """The rows that are due, and that no worker holds."""
        now = now or timezone.now()
        is_free = Q(lease_until=None) | Q(lease_until__lt=now)
        return self.filter(self.model.CLAIMABLE, is_free, due_at__lte=now)

    def revoke(self, **changes: Any) -> int:
        """Updates the rows, and shuts out any worker that holds one."""
        return self.update(lease_until=None, fence=F("fence") + 1, **changes)


class LeasedModel(models.Model):
    LEASE: ClassVar[timedelta]  # how long a claim or a renewal lasts
    CLAIMABLE: ClassVar[Q] = Q()  # what else must be true of a row, besides being due

    due_at = models.DateTimeField(null=True, blank=True)
    lease_until = models.DateTimeField(null=True, blank=True)
    fence = models.PositiveIntegerField(
        default=0, help_text="Rises with each claim; older ones cannot write."
    )
    crashes = models.PositiveSmallIntegerField(default=0)  # leases that have run out in a row

    objects = LeasedQuerySet.as_manager()

    class Meta:
        abstract = True


class Lease:
    """One worker's hold on one row. Each method's `changes` are written in the same UPDATE."""

    def __init__(self, row: LeasedModel) -> None:
        self._model, self.pk, self.fence = type(row), row.pk, row.fence

    @classmethod
    def claim(cls, row: LeasedModel, **changes: Any) -> Self | None:
        """Of the workers that have read this due row, one gets a lease. Its instance is updated too."""
        now = timezone.now()
        as_read = type(row).objects.filter(row.CLAIMABLE, pk=row.pk, fence=row.fence, due_at__lte=now)
        changes["fence"] = row.fence + 1
        if row.lease_until:
            # The last worker counts as dead only if it has not renewed or ended its lease since the read.
            as_read = as_read.filter(lease_until__lt=now)
            changes["crashes"] = row.crashes + 1
        with _after_write_queue():
            changes["lease_until"] = timezone.now() + row.LEASE
            if not as_read.update(**changes):
                return None
        vars(row).update(changes)
        return cls(row)

    def renew(self, **changes: Any) -> None:
        with _after_write_queue():
            is_held = self._held().update(lease_until=timezone.now() + self._model.LEASE, **changes)
        if not is_held:
            raise LeaseLost

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """A transaction for writes to other rows. The renewal locks this row, so no claim comes between."""
        with transaction.atomic():
            self.renew()
            yield

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        """Renews the lease from a thread of its own, for as long as the block runs."""
        stopped = threading.Event()
        threading.Thread(target=self._renew_until, args=[stopped], daemon=True).start()
        try:
            yield
        finally:
            stopped.set()

    def release(self, *, due_at: datetime | None, **changes: Any) -> bool:
        """Ends the work until `due_at`. If the lease was lost, it writes nothing and returns False."""
        return bool(self._held().revoke(due_at=due_at, crashes=0, **changes))

    def give_back(self) -> bool:
        """Leaves unfinished work to another worker. Unlike a lease that runs out, it counts as no crash."""
        return bool(self._held().revoke())

    def _held(self) -> LeasedQuerySet[Any]:
        return self._model.objects.filter(pk=self.pk, fence=self.fence, lease_until__isnull=False)

    def _renew_until(self, stopped: threading.Event) -> None:
        while not stopped.wait((self._model.LEASE / 3).total_seconds()):
            try:
                self.renew()
            except LeaseLost:
                return
            except DatabaseError as error:  # The next renewal may get through.
                logger.warning("A lease was not renewed: %s", error)
            finally:
                connection.close()


def _after_write_queue() -> AbstractContextManager[object]:
    """On SQLite, waits for the write lock first, so that the wait does not use up the new lease."""
    return transaction.atomic(savepoint=False) if connection.vendor == "sqlite" else nullcontext()
