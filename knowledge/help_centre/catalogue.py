"""Each process's list of a product's public articles, so that no page has to go through them all.

Like the search index, it is read again once the product's `Revision` has changed.
"""

import threading
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.conf import settings
from django.utils.functional import cached_property

from knowledge import images
from knowledge.former_keys import FormerKeys
from knowledge.markup import as_seen
from knowledge.models import Article, ArticleQuerySet, Revision
from knowledge.translations import edition_for, group_editions
from support.languages import base_of
from support.markdown.pictures import FOLDER


class Entry(NamedTuple):
    key: str
    title: str
    locale: str
    category_id: int | None
    updated_at: datetime
    problem_type: str
    source: str
    source_id: str

    @property
    def language(self) -> str:
        return self.locale or settings.LANGUAGE_CODE


@dataclass(frozen=True)
class Listing:
    """Has each article once, in the edition that suits one language. Those in that language come first."""

    entries: list[Entry]
    by_category: dict[int | None, list[Entry]]


class Catalogue:
    def __init__(self, product_id: int, revision: UUID | None) -> None:
        self.product_id, self.revision = product_id, revision
        self.entries = list(map(Entry._make, self._articles.order_by("pk").values_list(*Entry._fields)))
        self._groups = group_editions(self.entries)
        # By each key: that article and its translations.
        self.editions = {entry.key: group for group in self._groups for entry in group}
        self.languages = {entry.language for entry in self.entries}
        self._listings: dict[str, Listing] = {}

    def listing(self, language: str) -> Listing:
        """One is kept for each language that is asked for, so pass none that a visitor made up."""
        if language not in self._listings:
            entries = [edition_for(group, language) for group in self._groups]
            foreign = {each for each in self.languages if base_of(each) != base_of(language)}
            entries.sort(key=lambda entry: (entry.language in foreign, entry.title.casefold()))
            by_category = defaultdict(list)
            for entry in entries:
                by_category[entry.category_id].append(entry)
            self._listings[language] = Listing(entries, dict(by_category))
        return self._listings[language]

    def locale_of(self, key: str) -> str:
        return next((entry.locale for entry in self.editions.get(key, []) if entry.key == key), "")

    def key_now(self, key: str, *, at: datetime) -> str | None:
        """Today's key of the article that had this one, if it is public."""
        key = self._former_keys.key_now(key, at=at)
        return key if key in self.editions else None

    def shows_picture(self, name: str) -> bool:
        """A picture that is named only in a comment, or in hidden HTML, is not shown."""
        bodies = self._articles.values_list("body", flat=True)
        naming = self._naming.get(name, [])
        return any(name in as_seen(body) for pk in naming for body in bodies.filter(pk=pk))

    @property
    def _articles(self) -> ArticleQuerySet:
        return Article.objects.retrievable().filter(product=self.product_id)

    @cached_property
    def _former_keys(self) -> FormerKeys:
        return FormerKeys(self.product_id)

    @cached_property
    def _naming(self) -> dict[str, list[int]]:
        """The ids of the articles that name each picture."""
        found = defaultdict(list)
        illustrated = self._articles.filter(body__contains=f"{FOLDER}/").order_by()
        for pk, body in illustrated.values_list("pk", "body").iterator():
            for name in images.names_in([body]):
                found[name].append(pk)
        return dict(found)


_catalogues: dict[int, Catalogue] = {}
_locks: dict[int, threading.Lock] = {}


def catalogue_of(product_id: int) -> Catalogue:
    # The revision is read before the articles, so an edit in between leaves a catalogue that is read again.
    revision = Revision.objects.filter(product=product_id).values_list("token", flat=True).first()
    with _locks.setdefault(product_id, threading.Lock()):
        if product_id not in _catalogues or _catalogues[product_id].revision != revision:
            _catalogues[product_id] = Catalogue(product_id, revision)
        return _catalogues[product_id]
