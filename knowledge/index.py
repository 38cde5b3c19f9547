"""Each process's rankers, rebuilt when a product's articles have changed."""

import threading
from dataclasses import dataclass, field
from uuid import UUID

from knowledge.embedding import Embedder
from knowledge.models import Article, Revision
from knowledge.ranking import Document, Ranker
from knowledge.vectors import vectors_of
from support.network import release_database


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    built_from: tuple[UUID | None, Embedder | None] | None = None
    ranker: Ranker | None = None


# Staff-only articles have an index apart, so they cannot even shift the score of a public one.
_slots: dict[tuple[int, bool], _Slot] = {}


def current_ranker(product_id: int, *, for_staff: bool, embedder: Embedder | None) -> Ranker | None:
    """None if the product has nothing to retrieve."""
    slot = _slots.setdefault((product_id, for_staff), _Slot())
    wanted = (_revision(product_id), embedder)
    with slot.lock:
        # Asked again: the revision may have moved while this thread waited for another's build.
        if slot.built_from != wanted and slot.built_from != (latest := (_revision(product_id), embedder)):
            slot.built_from = slot.ranker = None  # frees the old one first
            slot.ranker = _build(product_id, for_staff=for_staff, embedder=embedder)
            slot.built_from = latest
        return slot.ranker


def _revision(product_id: int) -> UUID | None:
    token = Revision.objects.filter(product=product_id).values_list("token", flat=True).first()
    release_database()
    return token


def _build(product_id: int, *, for_staff: bool, embedder: Embedder | None) -> Ranker | None:
    articles = Article.objects.filter(product=product_id).retrievable(for_staff=for_staff).order_by("pk")
    documents = {article.pk: _document(article) for article in articles}
    vectors = vectors_of(documents, product_id=product_id, embedder=embedder) if embedder else None
    release_database()
    return Ranker(list(documents.values()), vectors) if documents else None


def _document(article: Article) -> Document:
    return Document(
        key=article.key,
        title=article.title,
        problem_type=article.problem_type,
        feature=article.feature,
        body=article.body.strip() or article.title,
        examples=tuple(article.examples),
    )
