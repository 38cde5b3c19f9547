from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.db.models import Exists, OuterRef
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from knowledge import actions
from knowledge.help_centre import access, addresses, head, votes
from knowledge.help_centre.catalogue import Catalogue, Entry, catalogue_of
from knowledge.markup import as_seen
from knowledge.models import Article, ArticleQuerySet, Image
from knowledge.retrieval import Hit, is_hybrid, retrieve
from knowledge.translations import edition_for
from support import languages, page_language
from support.api.throttles import HelpSearches, HelpVotes
from support.errors import TooFast
from support.markdown import render_article_page
from support.models import Product
from support.visits import open_to_widget

PAGE_SIZE = 30
MOST_RESULTS = 10
LONGEST_QUERY = 300
# By meaning, every article matches every query a little. Below this it is noise.
LEAST_HYBRID_SCORE = 0.2


@open_to_widget
@require_safe
def products(request: HttpRequest) -> HttpResponse:
    readable = access.readable_products(request)
    found = list(readable.filter(Exists(Article.objects.retrievable().filter(product=OuterRef("pk")))))
    if len(found) == 1:
        return redirect("help:product", found[0].slug)
    if not (found or request.user.is_authenticated or readable.exists()):
        return redirect_to_login(request.get_full_path())
    return render(request, "help/products.html", {"products": found, "head": head.of_home()})


@access.for_readers
@require_safe
def product_page(request: HttpRequest, product: Product) -> HttpResponse:
    catalogue = catalogue_of(product.pk)
    if words := request.GET.get("q", "").strip()[:LONGEST_QUERY]:
        return _search_page(request, product, catalogue, words)
    listing = catalogue.listing(_language(request, catalogue))
    categories = {
        str(each.pk): {"id": each.pk, "name": each.name, "size": len(listing.by_category[each.pk])}
        for each in product.categories.order_by("name")
        if each.pk in listing.by_category
    }
    chosen = request.GET.get("category", "")
    if chosen and chosen not in categories:
        raise Http404
    entries = listing.by_category[int(chosen)] if chosen else listing.entries
    page = Paginator(entries, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "categories": categories.values(),
        "category": categories.get(chosen),
        "page": page,
        "rows": [
            _row(product, entry, entry.locale, category=categories.get(str(entry.category_id)))
            for entry in page
        ],
        "head": head.of_list(
            product,
            catalogue,
            language=page_language.in_address(request),
            category=chosen,
            page=page.has_previous() and page.number,
        ),
    }
    return _render(request, "help/product.html", product, context)


@access.for_readers
@require_safe
def article_page(request: HttpRequest, product: Product) -> HttpResponse:
    key, catalogue = request.GET.get("key", ""), catalogue_of(product.pk)
    # Whoever switches the language on an article goes on to its translation, if it has one.
    if (chosen := page_language.in_address(request)) and key in catalogue.editions:
        edition = edition_for(catalogue.editions[key], chosen)
        if edition.key != key and languages.base_of(edition.language) == chosen:
            return redirect(addresses.of_article(product, edition.key))
    if article := _articles(product).filter(key=key).first():
        return _show(request, article, product, voted=request.GET.get("voted"))
    # Earlier answers and bookmarks link to the key that it had then.
    if not (key_now := catalogue.key_now(key, at=timezone.now())):
        return _render(request, "help/missing.html", product, {}, status=404)
    response = redirect(addresses.of_article(product, key_now), permanent=True)
    patch_cache_control(response, private=True, no_cache=True)  # Another article may be given the key.
    return response


@csrf_exempt  # A token would cost every reader a cookie. The browser says where a post comes from.
@access.for_readers
def vote(request: HttpRequest, product: Product) -> HttpResponse:
    article = get_object_or_404(_articles(product), key=request.GET.get("key", ""))
    if request.method != "POST":  # A sign-in that had ended comes back here.
        return redirect(addresses.of_article(product, article.key))
    votes.require_own_page(request)
    answer = request.POST.get("helpful")
    if answer not in ("yes", "no"):
        return _show(request, article, product, refusal=_("Choose Yes or No."), status=400)
    try:
        HelpVotes().count(request)
    except TooFast:
        refusal = _("Too many answers have come from your network, so this one was not counted.")
        return _show(request, article, product, refusal=refusal, status=TooFast.status)
    actions.vote(article=article, voter=votes.voter(request, article), is_helpful=answer == "yes")
    return redirect(f"{addresses.of_article(product, article.key)}&voted={answer}#feedback")


@access.for_readers
@require_safe
@cache_control(private=True, max_age=3600)
def image(request: HttpRequest, product: Product, name: str) -> HttpResponse:
    """A picture is as public as the most public article that shows it."""
    if not catalogue_of(product.pk).shows_picture(name):
        raise Http404
    found = get_object_or_404(Image, product=product, name=name)
    return HttpResponse(found.content, content_type=f"image/{name.rpartition('.')[2]}")


def _search_page(request: HttpRequest, product: Product, catalogue: Catalogue, words: str) -> HttpResponse:
    try:
        if not access.has_account(request):
            HelpSearches().count(request)
    except TooFast:
        refusal = _("Too many searches have come from your network. Wait a minute, then search again.")
        context = {"words": words, "refusal": refusal}
        response = _render(request, "help/search.html", product, context, status=TooFast.status)
        response["Retry-After"] = str(TooFast.retry_seconds)
        return response
    hits = retrieve(product=product, query=words, language=_language(request, catalogue), limit=MOST_RESULTS)
    least = LEAST_HYBRID_SCORE if is_hybrid() else 0
    rows = [
        _row(product, hit, catalogue.locale_of(hit.key), passage=hit.passage != hit.title and hit.passage)
        for hit in hits
        if hit.score >= least
    ]
    return _render(request, "help/search.html", product, {"words": words, "rows": rows})


def _show(
    request: HttpRequest, article: Article, product: Product, *, status: int = 200, **feedback: str | None
) -> HttpResponse:
    body, address = as_seen(article.body), addresses.of_article(product, article.key)
    editions = catalogue_of(product.pk).editions.get(article.key, [])
    context = {
        "article": article,
        "address": address,
        "body": render_article_page(body, folder=address.partition("?")[0]),
        "translations": [
            _row(product, each, each.language, name=languages.own_name_of(each.language))
            for each in editions
            if each.key != article.key
        ],
        "head": head.of_article(product, article.key, text=body or article.title, editions=editions),
    }
    return _render(request, "help/article.html", product, context | feedback, status=status)


def _render(
    request: HttpRequest, template: str, product: Product, context: dict[str, Any], *, status: int = 200
) -> HttpResponse:
    is_public = product.help_centre == Product.HelpCentre.PUBLIC
    return render(request, template, {"product": product, "is_public": is_public, **context}, status=status)


def _articles(product: Product) -> ArticleQuerySet:
    return Article.objects.retrievable().filter(product=product).select_related("category")


def _row(product: Product, article: Entry | Hit, locale: str, **more: object) -> dict[str, object]:
    return {"url": addresses.of_article(product, article.key), "title": article.title, "lang": locale, **more}


def _language(request: HttpRequest, catalogue: Catalogue) -> str:
    """Articles may be in a language, or a region's form of it, that our own words are not."""
    wanted = page_language.wanted(request)
    related = (
        each for each in sorted(catalogue.languages) if languages.base_of(each) == languages.base_of(wanted)
    )
    return wanted if wanted in catalogue.languages else next(related, languages.active())
