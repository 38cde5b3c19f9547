"""Serves the widget: the script for the host's page, what its button needs to know, and the frame.

None of them says anything about a visitor. static/widget/ has the scripts, and support/visits/ the tokens.
"""

from functools import cache
from pathlib import Path

from csp.constants import SELF
from csp.decorators import csp_replace
from django.conf import settings
from django.contrib.staticfiles import finders
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation
from django.utils.cache import patch_cache_control
from django.utils.translation import gettext, pgettext
from django.views.decorators.cache import cache_control
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import conditional_page, require_safe

from support.branding.colours import text_on
from support.errors import Forbidden, Refused
from support.models import Product
from support.visits.routes import NoWidget

DEFAULT_COLOUR = "#0d6d66"  # --brand in static/tokens.css
CACHED_SECONDS = 300
# A host may load the script with `crossorigin`, or isolate its page.
OPEN_TO_ANY_SITE = {"Access-Control-Allow-Origin": "*", "Cross-Origin-Resource-Policy": "cross-origin"}


@require_safe
@gzip_page
@conditional_page
def loader(request: HttpRequest) -> HttpResponse:
    if not _with_a_widget().exists():
        raise Http404
    response = HttpResponse(
        _loader(), content_type="text/javascript; charset=utf-8", headers=OPEN_TO_ANY_SITE
    )
    patch_cache_control(response, public=True, max_age=CACHED_SECONDS)
    return response


@require_safe
def launcher(request: HttpRequest) -> HttpResponse:
    """Any page may read the answer, so that the script can tell a developer why it shows no button.

    The page names its own origin here. The frame and the visit's routes are what hold it to the list.
    """
    try:
        product = _product_for(request.GET.get("product", ""), request.GET.get("origin", ""))
    except Refused as refusal:
        return JsonResponse({"detail": str(refusal)}, status=refusal.status, headers=OPEN_TO_ANY_SITE)
    colour = product.colour or DEFAULT_COLOUR
    answer = {"slug": product.slug, "colour": colour, "on_colour": text_on(colour)}
    words = {"language": translation.get_language(), "text": _words(product)}
    response = JsonResponse(answer | words, headers=OPEN_TO_ANY_SITE)
    patch_cache_control(response, public=True, max_age=CACHED_SECONDS)
    return response


@require_safe
@xframe_options_exempt
@cache_control(no_cache=True)
def frame(request: HttpRequest, slug: str) -> HttpResponseBase:
    product = get_object_or_404(_with_a_widget(), slug=slug)
    origins = product.widget_origins
    for_script = {
        "origins": origins,
        "site": settings.CSRF_TRUSTED_ORIGINS[0],
        "home": reverse("portal:home"),
    }
    # Without the request, a cookie from the portal cannot put its user on the page.
    page = render_to_string("widget/frame.html", {"product": product, "frame_settings": for_script})
    with_policy = csp_replace({"frame-ancestors": origins, "img-src": [SELF, "data:", "blob:"]})
    return with_policy(lambda request: HttpResponse(page))(request)


def _with_a_widget() -> QuerySet[Product]:
    return Product.objects.exclude(widget_origins=[])


@cache
def _loader() -> bytes:
    return Path(str(finders.find("widget/loader.js"))).read_bytes()


def _product_for(slug: str, origin: str) -> Product:
    products = list(_with_a_widget().filter(slug=slug) if slug else _with_a_widget()[:2])
    if not products:
        raise NoWidget("No product with this slug has the widget switched on.")
    if len(products) > 1:
        raise Refused("Several products have a widget. Give the slug of one in the script's data-product.")
    if origin not in products[0].widget_origins:
        raise Forbidden(f"This page's origin, {origin}, is not listed for the product's widget.")
    return products[0]


def _words(product: Product) -> dict[str, str]:
    return {
        "help": pgettext("the button that opens the widget", "Help"),
        # Translators: The name of the help button while it shows a number.
        "unread": gettext("Help. Unread replies: %(count)s") % {"count": "{count}"},
        "title": gettext("Help with %(product)s") % {"product": product.name},
        "loading": gettext("Loading…"),
        "failed": gettext("We cannot be reached. Check your connection."),
        "busy": gettext("Too many people are asking for help just now. Try again in a few minutes."),
        "retry": gettext("Try again"),
        "close": gettext("Close help"),
    }
