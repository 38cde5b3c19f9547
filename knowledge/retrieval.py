"""The one way to search a product's knowledge."""

from collections.abc import Sequence

from knowledge import embedding
from knowledge.index import current_ranker
from knowledge.ranking import Hit
from support.database import release_database
from support.models import Product

__all__ = ["Hit", "is_hybrid", "language_of_articles", "retrieve", "warm_up"]


def retrieve(
    *,
    product: Product,
    query: str,
    language: str = "",
    limit: int = 5,
    for_staff: bool = False,
    keep: Sequence[str] = (),
) -> list[Hit]:
    """One hit for each article, best first, then those in `keep` that missed the limit.

    An article that exists in several languages is given in the reader's `language`, if it has that one.
    """
    embedder = _embedder()
    ranker = current_ranker(product.pk, for_staff=for_staff, embedder=embedder)
    if ranker is None:
        return []
    vector = embedder.embed_query(query) if embedder and embedding.can_read(query) else None
    return ranker.rank(query, vector, language=language, limit=limit, keep=keep)


def language_of_articles(product: Product) -> str:
    """The language that most public articles are best searched in, or nothing if there are none."""
    ranker = current_ranker(product.pk, for_staff=False, embedder=_embedder())
    return ranker.language if ranker else ""


def warm_up(product: Product) -> None:
    """Embeds and indexes the public articles now, so that the first ticket does not wait for it."""
    current_ranker(product.pk, for_staff=False, embedder=_embedder())


def is_hybrid() -> bool:
    """False while the embedding model is missing and BM25 ranks alone. Uses no network."""
    return embedding.is_available()


def _embedder() -> embedding.Embedder | None:
    release_database()  # the first call may download the model
    return embedding.get_embedder()
