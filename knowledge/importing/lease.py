"""One worker at a time takes an import's next step. If it dies, the lease runs out and another does."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from knowledge.models import Import
from support import database

LEASE = timedelta(seconds=30)


class LeaseLost(Exception):
    """The import was cancelled, or another worker has taken it over."""


def claim(job: Import) -> bool:
    due = _ours(job).filter(due_at__lte=timezone.now())
    job.version, job.tries = job.version + 1, job.tries + 1
    return bool(due.update(version=job.version, tries=job.tries, due_at=timezone.now() + LEASE))


@contextmanager
def holding(job: Import) -> Iterator[None]:
    """A transaction that happens only while the lease is still this worker's."""
    with transaction.atomic():
        if not _renew(job):
            raise LeaseLost
        yield


def release(job: Import, status: Import.Status, **changes: Any) -> None:
    due_at = timezone.now() if status in Import.WORKING else None
    _ours(job).update(status=status, due_at=due_at, tries=0, version=job.version + 1, **changes)


def heartbeat(job: Import) -> AbstractContextManager[None]:
    return database.heartbeat(lambda: _renew(job), every=LEASE / 4)


def _renew(job: Import) -> bool:
    return bool(_ours(job).update(due_at=timezone.now() + LEASE))


def _ours(job: Import) -> QuerySet[Import]:
    return Import.objects.filter(pk=job.pk, version=job.version)
