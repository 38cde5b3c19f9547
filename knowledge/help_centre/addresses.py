"""The help centre's addresses, from the site's root."""

from urllib.parse import quote

from django.urls import reverse

from support.models import Product


def of_product(product: Product, **query: object) -> str:
    given = {name: str(value) for name, value in query.items() if value}
    return reverse("help:product", args=[product.slug], query=given)


def of_article(product: Product, key: str) -> str:
    return of_articles(product, [key])[0]


def of_articles(product: Product, keys: list[str]) -> list[str]:
    """The key is in the query: in a path, browsers and proxies would rewrite one such as "../a"."""
    page = reverse("help:article", args=[product.slug])
    return [f"{page}?key={quote(key, safe='')}" for key in keys]
