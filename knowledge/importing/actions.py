"""What an admin does to an import. The work itself is left to the worker."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from django.core.files import File
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from knowledge.importing import choices
from knowledge.models import Import, ImportFile, ImportRow
from knowledge.readers.layouts import Layouts
from support.celery import wake
from support.errors import Conflict
from support.models import Product, User

STALE = "This import has moved on since the page was shown. Here is how it stands now."


def start(*, product: Product, files: Sequence[File], audience: str, status: str, actor: User) -> Import:
    stored = [ImportFile(name=str(file.name)) for file in files]
    try:
        for row, file in zip(stored, files, strict=True):
            row.content.save(row.name, file, save=False)  # before the transaction: storage may be remote
        with transaction.atomic():
            job = Import.objects.create(
                product=product,
                actor=actor,
                file_names=[row.name for row in stored],
                default_audience=audience,
                default_status=status,
                due_at=timezone.now(),
            )
            for row in stored:
                row.job = job
            ImportFile.objects.bulk_create(stored)
            wake("knowledge.work_on_imports")
    except BaseException:
        for row in stored:
            row.content.delete(save=False)
        raise
    return job


def choose_columns(*, job: Import, version: int, layouts: Layouts, actor: User) -> None:
    chosen = {label: asdict(layout) for label, layout in layouts.items()}
    kept = choices.remember(job)
    _hand_to_worker(job, version, status=Import.Status.READING, layouts=chosen, choices=kept, actor=actor)


@transaction.atomic
def choose(*, job: Import, version: int, rows: QuerySet[ImportRow], choice: str, actor: User) -> None:
    """`choice` is one of `choices.CHOICES`. It is set on those of the rows that it applies to."""
    applies, field, value = choices.CHOICES[choice]
    affected = rows.filter(applies, job=job).exclude(**{field: value})
    if not affected.exists():  # as on a second press
        return
    if field == "match":  # which changes what the other rows can be, so the files are read again
        kept = choices.remember(job, matches=dict.fromkeys(affected, str(value)))
        _hand_to_worker(job, version, status=Import.Status.READING, choices=kept, actor=actor)
    else:
        _move_on(job, version, actor=actor)
        affected.update(**{field: value})


def confirm(*, job: Import, version: int, actor: User) -> None:
    _hand_to_worker(job, version, status=Import.Status.SAVING, actor=actor)


def cancel(*, job: Import) -> None:
    """Stops the import. The articles that it has already saved stay."""
    still_open = Import.objects.filter(pk=job.pk, status__in=Import.OPEN)
    if not still_open.revoke(status=Import.Status.CANCELLED, due_at=None, version=F("version") + 1):
        raise Conflict(STALE)


def _hand_to_worker(job: Import, version: int, **changes: Any) -> None:
    _move_on(job, version, due_at=timezone.now(), **changes)
    wake("knowledge.work_on_imports")


def _move_on(job: Import, version: int, **changes: Any) -> None:
    as_previewed = Import.objects.filter(pk=job.pk, status=Import.Status.READY, version=version)
    if not as_previewed.update(version=version + 1, **changes):
        raise Conflict(STALE)
