"""Keeps articles' vectors in the database, so that each text is embedded once for all processes."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np
from django.db import IntegrityError

from knowledge import images
from knowledge.embedding import DIMENSIONS, MODEL_ID, Embedder
from knowledge.markup import as_seen
from knowledge.models import Article, Embedding
from knowledge.ranking import Document
from knowledge.scoring import Floats
from support.database import release_database

# Vectors are stored batch by batch, so that a process that is stopped half-way loses little.
BATCH = 100
# Half the size of float32, and precise enough for a cosine.
STORED_AS = "<f2"
# All that `document_of` reads.
DOCUMENT_FIELDS = (
    *("key", "title", "problem_type", "feature", "body", "examples"),
    *("locale", "source", "source_id"),
)


def document_of(article: Article) -> Document:
    return Document(
        key=article.key,
        title=article.title,
        problem_type=article.problem_type,
        feature=article.feature,
        body=images.as_words(as_seen(article.body)).strip() or article.title,
        examples=tuple(article.examples),
        version=article.version,
        locale=article.locale,
        source=article.source,
        source_id=article.source_id,
    )


def vectors_of(documents: Mapping[int, Document], embedder: Embedder) -> dict[int, Floats]:
    """For each document, given by its article's id, one row for each of its texts."""
    ids = list(documents)
    vectors: dict[int, Floats] = {}
    for start in range(0, len(ids), BATCH):
        batch = {pk: documents[pk] for pk in ids[start : start + BATCH]}
        stored = Embedding.objects.in_bulk(batch)
        missing = [pk for pk in batch if pk not in stored or stored[pk].digest != _digest(batch[pk])]
        for pk in missing:
            stored[pk] = _embed(batch[pk], embedder, article_id=pk)
        # An article may be deleted at any moment. At worst, the next process to build stores the rest.
        with suppress(IntegrityError):
            store(stored[pk] for pk in Article.objects.filter(pk__in=missing).values_list("pk", flat=True))
        vectors |= {pk: np.frombuffer(stored[pk].vectors, STORED_AS).reshape(-1, DIMENSIONS) for pk in batch}
    return vectors


def embed_ahead(article: Article, *, replacing: Article | None, embedder: Embedder) -> Embedding | None:
    """Embeds an article before it is saved, so that no search waits. Returns None for unchanged text."""
    document = document_of(article)
    if replacing and document_of(replacing).texts == document.texts:
        return None
    return _embed(document, embedder)


def store(embeddings: Iterable[Embedding]) -> None:
    Embedding.objects.bulk_create(
        embeddings,
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["article"],
        update_fields=["digest", "vectors"],
    )


def _embed(document: Document, embedder: Embedder, article_id: int | None = None) -> Embedding:
    release_database()
    vectors = embedder.embed(document.texts).astype(STORED_AS).tobytes()
    return Embedding(article_id=article_id, digest=_digest(document), vectors=vectors)


def _digest(document: Document) -> str:
    return hashlib.sha256(json.dumps([MODEL_ID, document.texts]).encode()).hexdigest()
