"""Keeps articles' vectors in the database, so that each text is embedded once for all processes."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import suppress

import numpy as np
from django.db import IntegrityError

from knowledge.embedding import DIMENSIONS, MODEL_ID, Embedder
from knowledge.models import Embedding
from knowledge.ranking import Document
from knowledge.scoring import Floats
from support.network import release_database

# Stored as the work goes, so that a process that is stopped half-way loses little.
BATCH = 100
# Half the size of float32, and precise enough for a cosine.
STORED_AS = "<f2"


def vectors_of(documents: Mapping[int, Document], *, product_id: int, embedder: Embedder) -> list[Floats]:
    """For each document, given by its article's id, one row for each of its texts."""
    digests = {pk: _digest(document) for pk, document in documents.items()}
    rows = Embedding.objects.filter(article__product=product_id).values_list("article", "digest", "vectors")
    stored = {pk: bytes(vectors) for pk, digest, vectors in rows if digests.get(pk) == digest}
    missing = [pk for pk in documents if pk not in stored]
    for start in range(0, len(missing), BATCH):
        batch = missing[start : start + BATCH]
        release_database()
        stored |= {pk: embedder.embed(documents[pk].texts).astype(STORED_AS).tobytes() for pk in batch}
        # An article may have been deleted meanwhile. The next build then stores the rest of this batch.
        with suppress(IntegrityError):
            Embedding.objects.bulk_create(
                [Embedding(article_id=pk, digest=digests[pk], vectors=stored[pk]) for pk in batch],
                update_conflicts=True,
                unique_fields=["article"],
                update_fields=["digest", "vectors"],
            )
    return [np.frombuffer(stored[pk], STORED_AS).reshape(-1, DIMENSIONS) for pk in documents]


def _digest(document: Document) -> str:
    return hashlib.sha256(json.dumps([MODEL_ID, document.texts]).encode()).hexdigest()
