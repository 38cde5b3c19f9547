"""/sitemap.xml and /robots.txt. Neither exists until a product's help centre is public."""

from django.conf import settings
from django.core.paginator import InvalidPage, Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import escape
from django.views.decorators.http import require_safe

from knowledge.help_centre import addresses
from knowledge.help_centre.access import public_products
from knowledge.help_centre.catalogue import Entry, catalogue_of
from support.models import Product

MOST_URLS = 1000  # The protocol allows 50,000, but anyone may ask for the file, and as often as they like.
NAMESPACE = "http://www.sitemaps.org/schemas/sitemap/0.9"


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    if not public_products().exists():
        raise Http404
    allowed = [reverse("help:home"), reverse("sitemap"), "/brand/", settings.STATIC_URL]
    lines = ["User-agent: *", *(f"Allow: {path}" for path in allowed), "Disallow: /", ""]
    lines.append(f"Sitemap: {settings.SITE_URL}{reverse('sitemap')}\n")
    return HttpResponse("\n".join(lines), content_type="text/plain")


@require_safe
def sitemap(request: HttpRequest) -> HttpResponse:
    """Lists the pages themselves if they fit in one file, and otherwise a file for each part of a product."""
    products = public_products()
    parts = {each: Paginator(catalogue_of(each.pk).entries, MOST_URLS) for each in products}
    if not parts:
        raise Http404
    if slug := request.GET.get("product"):
        try:
            [product] = [each for each in parts if each.slug == slug]
            part = parts[product].page(request.GET.get("page", 1))
        except (ValueError, InvalidPage):
            raise Http404 from None
        return _xml("urlset", _urls(product, list(part), with_front_page=not part.has_previous()))
    if sum(each.count for each in parts.values()) <= MOST_URLS:
        urls = (_urls(product, list(part.page(1)), with_front_page=True) for product, part in parts.items())
        return _xml("urlset", "".join(urls))
    files = (
        reverse("sitemap", query={"product": product.slug, "page": number})
        for product, part in parts.items()
        for number in part.page_range
    )
    return _xml("sitemapindex", "".join(f"<sitemap>{_location(path)}</sitemap>\n" for path in files))


def _urls(product: Product, entries: list[Entry], *, with_front_page: bool) -> str:
    paths = addresses.of_articles(product, [entry.key for entry in entries])
    urls = [_location(addresses.of_product(product))] if with_front_page else []
    for path, entry in zip(paths, entries, strict=True):
        urls.append(f"{_location(path)}<lastmod>{entry.updated_at.date()}</lastmod>")
    return "".join(f"<url>{url}</url>\n" for url in urls)


def _location(path: str) -> str:
    return f"<loc>{escape(settings.SITE_URL + path)}</loc>"


def _xml(root: str, content: str) -> HttpResponse:
    document = f'<?xml version="1.0" encoding="UTF-8"?>\n<{root} xmlns="{NAMESPACE}">\n{content}</{root}>\n'
    return HttpResponse(document, content_type="application/xml")
