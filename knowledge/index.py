"""Each process's rankers. After an edit only the changed articles are analysed again."""

import threading
import time
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from django.db.models import QuerySet

from knowledge.embedding import Embedder
from knowledge.models import Article, Revision
from knowledge.ranking import Document, Ranker
from knowledge.scoring import Floats
from knowledge.vectors import DOCUMENT_FIELDS, document_of, vectors_of
from support.database import release_database
from support.prepared import prepared


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    built_from: tuple[UUID | None, Embedder | None] | None = None
    build_began: float = 0
    ranker: Ranker | None = None
    # By article id, and kept from one build to the next.
    stored: dict[int, dict[str, Any]] = field(default_factory=dict)  # what each document was made from
    documents: dict[int, Document] = field(default_factory=dict)
    vectors: dict[int, Floats] = field(default_factory=dict)


# Staff-only articles have an index apart, so they cannot even shift the score of a public one.
_slots: dict[tuple[int, bool], _Slot] = {}


def current_ranker(product_id: int, *, for_staff: bool, embedder: Embedder | None) -> Ranker | None:
    """The product's ranker, built again if an article has changed. None if there is nothing to retrieve."""
    slot = _slots.setdefault((product_id, for_staff), _Slot())
    wanted, asked = (_revision(product_id), embedder), time.monotonic()
    with slot.lock:
        # A build that began while this thread waited is new enough. Or, during an import, each would build.
        if slot.built_from != wanted and slot.build_began <= asked:
            slot.built_from, slot.build_began, slot.ranker = None, 0, None  # frees the old one first
            began, latest = time.monotonic(), (_revision(product_id), embedder)
            slot.ranker = _build(slot, product_id, for_staff=for_staff, embedder=embedder)
            slot.built_from, slot.build_began = latest, began
        return slot.ranker


def _revision(product_id: int) -> UUID | None:
    token = _token.first(product_id)
    release_database()
    return token


@prepared
def _token(product_id: int) -> QuerySet[Revision, UUID]:
    return Revision.objects.filter(product=product_id).values_list("token", flat=True)


def _build(slot: _Slot, product_id: int, *, for_staff: bool, embedder: Embedder | None) -> Ranker | None:
    articles = Article.objects.filter(product=product_id).retrievable(for_staff=for_staff).order_by("pk")
    stored, documents, vectors = {}, {}, {}
    for row in articles.values("pk", *DOCUMENT_FIELDS).iterator():
        pk = row["pk"]
        if row == slot.stored.get(pk):
            stored[pk], documents[pk] = slot.stored[pk], slot.documents[pk]  # which is analysed already
            if pk in slot.vectors:
                vectors[pk] = slot.vectors[pk]
        else:
            stored[pk], documents[pk] = row, document_of(Article(**row))
    if embedder:
        vectors |= vectors_of({pk: documents[pk] for pk in documents if pk not in vectors}, embedder)
    release_database()
    slot.stored, slot.documents, slot.vectors = stored, documents, vectors
    if not documents:
        return None
    return Ranker(list(documents.values()), [vectors[pk] for pk in documents] if embedder else None)
