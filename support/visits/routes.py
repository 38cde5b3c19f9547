"""What the widget's JSON routes share. A script calls them, from the frame or from the host app's page."""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import wraps

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils.cache import patch_vary_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_http_methods

from support.errors import Forbidden, Refused
from support.models import Product
from support.origins import own_origins
from support.prepared import prepared
from support.visits import tokens
from support.visits.errors import BadToken
from support.visits.identity import Identity, read_identity
from support.visits.middleware import error_response, open_to_widget
from support.visits.tokens import Visit

BODY_BYTES = 16 * 1024
PREFLIGHT = {
    "Access-Control-Allow-Methods": "POST",
    "Access-Control-Allow-Headers": "Content-Type",
    "Access-Control-Max-Age": "7200",
}


class NoWidget(Refused):
    status = 404


@dataclass(frozen=True)
class Call:
    request: HttpRequest
    product: Product
    fields: dict[str, str]

    def identity(self) -> Identity | None:
        token = self.fields.get("identity")
        return read_identity(token, self.product) if token else None

    def earlier_visit(self) -> Visit | None:
        """The visit that the call names, unless it has ended or is to another product."""
        with suppress(BadToken):
            visit = tokens.read(self.fields.get("visit", ""))
            return visit if visit.product == self.product else None
        return None


def widget_route(answer: Callable[[Call], HttpResponse]) -> Callable[..., HttpResponse]:
    """Makes a view that only the product's listed origins and our own may call. It reads no cookie."""

    @open_to_widget
    @csrf_exempt
    @never_cache
    @require_http_methods(["POST", "OPTIONS"])
    @wraps(answer)
    def view(request: HttpRequest, slug: str) -> HttpResponse:
        origin = ""
        try:
            product = _product.first(slug)
            if not (product and product.widget_origins):
                raise NoWidget("No product with this slug has the widget switched on.")
            origin = _listed_origin(request, product)
            if request.method == "OPTIONS":
                response = HttpResponse(status=204, headers=PREFLIGHT)
            else:
                response = answer(Call(request, product, _fields(request)))
        except Refused as refusal:
            response = error_response(refusal)
        if origin:
            response["Access-Control-Allow-Origin"] = origin
        patch_vary_headers(response, ["Origin"])
        return response

    return view


def _listed_origin(request: HttpRequest, product: Product) -> str:
    origin = request.headers.get("Origin", "")
    if origin not in [*product.widget_origins, *own_origins(request)]:
        raise Forbidden("This origin is not listed for the product's widget.")
    return origin


def _fields(request: HttpRequest) -> dict[str, str]:
    """Any content type will do, because a browser sends text/plain with no preflight."""
    if len(request.body) > BODY_BYTES:
        raise Refused(f"The body is over {BODY_BYTES // 1024} KB.")
    try:
        fields = json.loads(request.body or "{}")
    except (ValueError, RecursionError):
        fields = None
    if not (isinstance(fields, dict) and all(isinstance(value, str | None) for value in fields.values())):
        raise Refused("The body must be a JSON object whose values are text.")
    return {name: value for name, value in fields.items() if value}


@prepared
def _product(slug: str) -> QuerySet[Product]:
    return Product.objects.filter(slug=slug)
