"""What a public page tells search engines about itself."""

from dataclasses import dataclass, field

from django.conf import settings
from django.urls import reverse
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from knowledge.help_centre import addresses
from knowledge.help_centre.catalogue import Catalogue, Entry
from support.languages import base_of
from support.models import Product
from support.templatetags.text import plain

DESCRIPTION_CHARACTERS = 160
OPENING_CHARACTERS = 1000


@dataclass(frozen=True)
class Head:
    canonical: str
    description: str
    alternates: dict[str, str] = field(default_factory=dict)  # by hreflang


def of_home() -> Head:
    description = _("Choose a product to browse or search its articles.")
    return Head(settings.SITE_URL + reverse("help:home"), description)


def of_list(product: Product, catalogue: Catalogue, *, language: str, **query: object) -> Head:
    """A list has an address for each language that it has articles in. `language` is the one asked for."""
    written = {base_of(each) for each in catalogue.languages}
    languages = [tag for tag, _ in settings.LANGUAGES if tag in written] if len(written) > 1 else []
    urls = {tag: settings.SITE_URL + addresses.of_product(product, **query, lang=tag) for tag in languages}
    default = settings.SITE_URL + addresses.of_product(product, **query)
    description = _("Browse and search the help articles for %(product)s.") % {"product": product}
    return Head(urls.get(language, default), description, urls and urls | {"x-default": default})


def of_article(product: Product, key: str, *, text: str, editions: list[Entry]) -> Head:
    urls = {each.language: settings.SITE_URL + addresses.of_article(product, each.key) for each in editions}
    opening = " ".join(plain(text[:OPENING_CHARACTERS]).split())
    return Head(
        settings.SITE_URL + addresses.of_article(product, key),
        Truncator(opening).chars(DESCRIPTION_CHARACTERS),
        urls | {"x-default": urls[editions[0].language]} if len(urls) > 1 else {},
    )
