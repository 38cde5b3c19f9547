"""The help centre. Whoever is signed in, staff too, sees only what a customer may be quoted."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.db.models import Count, Exists, OuterRef, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import cache_control

from knowledge.former_keys import FormerKeys
from knowledge.markup import as_seen
from knowledge.models import Article, Image
from knowledge.retrieval import Hit, is_hybrid, retrieve
from support.models import Product

PAGE_SIZE = 30
MOST_RESULTS = 10
# By meaning, every article matches every query a little. Below this it is noise.
LEAST_HYBRID_SCORE = 0.2


@login_required
def products(request: HttpRequest) -> HttpResponse:
    found = list(Product.objects.filter(pk__in=Article.objects.retrievable().values("product")))
    if len(found) == 1:
        return redirect("help:product", found[0].slug)
    return render(request, "help/products.html", {"products": found})


@login_required
def product_page(request: HttpRequest, slug: str) -> HttpResponse:
    product = get_object_or_404(Product, slug=slug)
    words = request.GET.get("q", "").strip()
    found = {"articles": _search(product, words)} if words else _browse(request, product)
    return render(request, "help/product.html", {"product": product, "words": words, **found})


@login_required
def article_page(request: HttpRequest, slug: str) -> HttpResponse:
    # The key is in the query: in a path, browsers and proxies would rewrite one such as "../a".
    articles = Article.objects.retrievable().select_related("product", "category")
    product, key = get_object_or_404(Product, slug=slug), request.GET.get("key", "")
    article = articles.filter(product=product, key=key).first()
    if article is None:  # Earlier answers and bookmarks link to the key that it had then.
        key = FormerKeys(product.pk).key_now(key, at=timezone.now())
        article = get_object_or_404(articles, product=product, key=key)
    shown = {"article": article, "body": as_seen(article.body), "product": article.product}
    return render(request, "help/article.html", shown)


@login_required
@cache_control(private=True, max_age=3600)
def image(request: HttpRequest, slug: str, name: str) -> HttpResponse:
    """A picture is as public as the most public article that shows it."""
    shown_by = Article.objects.retrievable().filter(product=OuterRef("product"), body__contains=name)
    found = get_object_or_404(Image, Exists(shown_by), product__slug=slug, name=name)
    return HttpResponse(found.content, content_type=f"image/{name.rpartition('.')[2]}")


def _search(product: Product, words: str) -> list[Hit]:
    hits = retrieve(product=product, query=words, limit=MOST_RESULTS)
    return [hit for hit in hits if hit.score >= LEAST_HYBRID_SCORE] if is_hybrid() else hits


def _browse(request: HttpRequest, product: Product) -> dict[str, Any]:
    articles = Article.objects.retrievable().filter(product=product)
    categories = product.categories.annotate(size=Count("article", filter=Q(article__in=articles)))
    in_use = {str(category.pk): category for category in categories.filter(size__gt=0).order_by("name")}
    chosen = request.GET.get("category")
    if chosen and chosen not in in_use:
        raise Http404
    listed = articles.filter(category=in_use[chosen]) if chosen else articles
    rows = listed.order_by("title", "pk").values("key", "title", "category__name")
    page = Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))
    return {
        "categories": in_use.values(),
        "category": in_use.get(chosen or ""),
        "page": page,
        "articles": page,
    }
