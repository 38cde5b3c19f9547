"""Links to the articles that a record names by their keys."""

from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from knowledge.help_centre import addresses
from knowledge.help_centre.catalogue import catalogue_of
from knowledge.models import Article
from support.models import Product
from support.prepared import prepared


class Link(NamedTuple):
    path: str
    locale: str


def link_to(product: Product, key: str) -> Link | None:
    """None if the article is not public now. One whose key has changed is found by the old one."""
    if (locale := _locale.first(product.pk, key)) is not None:
        return Link(addresses.of_article(product, key), locale)
    catalogue = catalogue_of(product.pk)
    if key_now := catalogue.key_now(key, at=timezone.now()):
        return Link(addresses.of_article(product, key_now), catalogue.locale_of(key_now))
    return None


@prepared
def _locale(product_id: int, key: str) -> QuerySet[Article, str]:
    return Article.objects.retrievable().filter(product=product_id, key=key).values_list("locale", flat=True)
