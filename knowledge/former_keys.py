"""Records name an article by the key that it had at the time. Its history says which article that was."""

from collections import defaultdict
from datetime import datetime

from django.db.models import Exists, OuterRef

from knowledge.models import Article


class FormerKeys:
    """The keys that a product's articles have given up, by a change of key, a move or a deletion."""

    def __init__(self, product_id: int) -> None:
        versions = Article.history.filter(product=product_id).order_by("history_date", "history_id")
        articles = Article.objects.filter(product=product_id)
        given_up = versions.exclude(Exists(articles.filter(pk=OuterRef("id"), key=OuterRef("key"))))
        concerned = versions.filter(id__in=versions.filter(key__in=given_up.values("key")).values("id"))

        self._holders: dict[str, list[tuple[datetime, int]]] = defaultdict(list)
        self._first_keys: dict[int, str] = {}
        self._last_keys: dict[int, str] = {}
        for pk, key, date in concerned.values_list("id", "key", "history_date"):
            self._holders[key].append((date, pk))
            self._first_keys.setdefault(pk, key)
            self._last_keys[pk] = key
        present = articles.filter(pk__in=concerned.values("id"))
        self._keys = dict(present.values_list("pk", "key")) if self._holders else {}

    def key_now(self, key: str, *, at: datetime) -> str:
        """Today's key of the article that had `key` at that time, or of the last one to have it before."""
        pk = next((pk for date, pk in reversed(self._holders.get(key, [])) if date <= at), None)
        while pk is not None and pk not in self._keys:
            key = self._last_keys[pk]
            holders = [holder for _, holder in self._holders[key]]
            pk = next(iter(holders[len(holders) - holders[::-1].index(pk) :]), None)  # the next to have it
            if pk is not None and self._first_keys[pk] != key:
                return as_removed(key)
        return key if pk is None else self._keys[pk]


def as_removed(key: str) -> str:
    """For an article that is gone, once another has been renamed to its key.

    A new article under that key needs no such mark: it replaces the one that is gone, as on an import.
    """
    return f"{key[:190]} (removed)"
