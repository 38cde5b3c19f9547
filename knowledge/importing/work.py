"""The worker's side of an import: one short step at a time, so that a crash loses little."""

import logging
from contextlib import suppress
from datetime import timedelta

from django.db.models import F
from django.utils import timezone

from knowledge import embedding, images
from knowledge.importing import changes, choices, preview
from knowledge.models import Embedding, Import, ImportFile, ImportRow, Revision
from support.celery import wake
from support.database import release_database
from support.leases import Lease, LeaseLost
from support.models import Product

logger = logging.getLogger(__name__)

BATCH = 200
MOST_TRIES = 3
PREVIEW_KEPT = timedelta(days=7)
OVERTAKEN = "Someone changed this article after the preview, so it was left alone."


def take_step() -> bool:
    """Does one step of the import that is due first. Returns False if none is due."""
    job = Import.objects.claimable().order_by("due_at").first()
    if job is None or not (lease := Lease.claim(job)):
        return False
    if job.crashes >= MOST_TRIES:
        logger.error("Import %s was given up after %s tries at one step.", job.pk, MOST_TRIES)
        lease.release(due_at=None, status=Import.Status.FAILED)
        return True
    with suppress(LeaseLost), lease.heartbeat():
        if job.status == Import.Status.READING:
            preview.prepare(job, lease)
        else:
            _save_batch(job, lease)
    wake("knowledge.work_on_imports")
    return True


def tidy_up() -> None:
    """Erases uploads, and pictures from them, that are no longer needed."""
    now = timezone.now()
    forgotten = Import.objects.filter(status=Import.Status.READY, created_at__lt=now - PREVIEW_KEPT)
    forgotten.update(status=Import.Status.CANCELLED, version=F("version") + 1)
    ended = ImportFile.objects.exclude(job__status__in=Import.OPEN)
    # A preview that is still open may need any of its product's pictures.
    products = Product.objects.filter(imports__files__in=ended).exclude(imports__status__in=Import.OPEN)
    for product in products.distinct():
        images.delete_unused(product, imported_before=now)
    for file in ended:
        ImportRow.objects.filter(job=file.job_id, is_pending=True).exclude(fields={}).update(fields={})
        release_database()
        file.content.delete(save=False)
        file.delete()


def _save_batch(job: Import, lease: Lease) -> None:
    rows = list(job.rows.filter(is_pending=True).order_by("pk")[:BATCH])
    wanted = [row for row in rows if not row.is_skipped]
    embeddings = _embed(job, wanted)

    with lease.atomic():
        Revision.advance(job.product_id)  # so that no edit lands between the comparison and the write
        confirmed, overtaken = [], []
        current = choices.changes_of(job, wanted)
        for row, change, vectors in zip(wanted, current, embeddings, strict=True):
            change.embedding = vectors
            if change.is_needed and row.seen_at != (change.old.updated_at if change.old else None):
                overtaken.append(row.pk)
            else:
                confirmed.append(change)
        changes.save(changes=confirmed, product=job.product, actor=job.actor, reason=f"Import {job.pk}")
        job.rows.filter(pk__in=[row.pk for row in rows]).update(is_pending=False, fields={})
        job.rows.filter(pk__in=overtaken).update(
            outcome=ImportRow.Outcome.REFUSED, detail=OVERTAKEN, publishes=False
        )
        if job.rows.filter(is_pending=True).exists():
            lease.release(due_at=timezone.now())
        else:
            lease.release(due_at=None, status=Import.Status.DONE)


def _embed(job: Import, rows: list[ImportRow]) -> list[Embedding | None]:
    release_database()  # the first call may download the model
    if not (embedder := embedding.get_embedder()):
        return [None] * len(rows)
    planned = choices.changes_of(job, rows)
    release_database()
    return [changes.embed(change, embedder) for change in planned]
