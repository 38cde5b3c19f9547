"""Keeps articles' vectors in the database, so that each text is embedded once for all processes."""

import hashlib
import json
from collections.abc import Mapping

import numpy as np
from django.db import transaction

from knowledge.embedding import DIMENSIONS, MODEL_ID, Embedder
from knowledge.models import Article, Embedding
from knowledge.ranking import Document, Floats
from support.network import release_database

# Stored as the work goes, so that a process that is stopped half-way loses little.
BATCH = 100


def vectors_of(documents: Mapping[int, Document], *, product_id: int, embedder: Embedder) -> list[Floats]:
    """For each document, given by its article's id, one row for each of its texts."""
    digests = {pk: _digest(document) for pk, document in documents.items()}
    rows = Embedding.objects.filter(article__product=product_id).values_list("article", "digest", "vectors")
    stored = {pk: bytes(vectors) for pk, digest, vectors in rows if digests.get(pk) == digest}
    missing = [pk for pk in documents if pk not in stored]
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        release_database()
        stored |= {pk: embedder.embed(documents[pk].texts).astype("<f2").tobytes() for pk in batch}
        _store([Embedding(article_id=pk, digest=digests[pk], vectors=stored[pk]) for pk in batch])
    return [np.frombuffer(stored[pk], "<f2").reshape(-1, DIMENSIONS) for pk in documents]


def _digest(document: Document) -> str:
    return hashlib.sha256(json.dumps([MODEL_ID, document.texts]).encode()).hexdigest()


@transaction.atomic
def _store(embeddings: list[Embedding]) -> None:
    # An article may have been deleted while its text was being embedded.
    articles = Article.objects.filter(pk__in=[embedding.pk for embedding in embeddings])
    remaining = set(articles.values_list("pk", flat=True))
    Embedding.objects.bulk_create(
        [embedding for embedding in embeddings if embedding.pk in remaining],
        update_conflicts=True,
        unique_fields=["article"],
        update_fields=["digest", "vectors"],
    )
