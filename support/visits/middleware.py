from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.sessions.backends import signed_cookies
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.cache import patch_vary_headers
from django.utils.deprecation import MiddlewareMixin

from support.api.throttles import network_of
from support.errors import Refused
from support.visits import tokens
from support.visits.errors import BadToken
from support.visits.messages import CacheStorage
from support.visits.tokens import Visit

HEADER = "Widget-Visit"

AnyView = TypeVar("AnyView", bound=Callable[..., HttpResponseBase])


def open_to_widget(view: AnyView) -> AnyView:
    """Lets a visit reach the view. Its user may be a stranger, and must be shown no other product."""
    view.is_open_to_widget = True  # type: ignore[attr-defined]
    return view


def visit_of(request: HttpRequest) -> Visit | None:
    return getattr(request, "visit", None)


def error_response(refusal: Refused) -> JsonResponse:
    codes = {403: "origin_not_listed", 404: "no_widget", 429: "too_many_visitors"}
    code = refusal.code if isinstance(refusal, BadToken) else codes.get(refusal.status, "bad_request")
    headers = {"Retry-After": str(refusal.retry_seconds)} if refusal.retry_seconds else {}
    return JsonResponse({"error": code, "detail": str(refusal)}, status=refusal.status, headers=headers)


class WidgetVisits(MiddlewareMixin):
    """Stands outside all middleware that reads or sets a cookie, so that none has any effect on a visit."""

    def process_request(self, request: Any) -> HttpResponse | None:
        request.visit = None
        if HEADER not in request.headers:
            return None
        request.COOKIES = {}
        try:
            request.visit = tokens.read(request.headers[HEADER])
        except BadToken as refusal:
            return error_response(refusal)
        return None

    def process_view(self, request: Any, view: Callable[..., Any], *arguments: Any) -> None:
        if not request.visit:
            return
        if not getattr(view, "is_open_to_widget", False):
            raise Http404
        request.user = request.visit.user
        request.user.network_address = network_of(request)
        request.session = signed_cookies.SessionStore()  # It goes with the response's cookies.
        request._messages = CacheStorage(request, request.visit)
        request.csrf_processing_done = True  # No browser adds the header to another site's request.

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        # The portal and the widget get different pages from one address.
        patch_vary_headers(response, [HEADER])
        if HEADER in request.headers:
            response.cookies.clear()
            response["Cache-Control"] = "private, no-store"
        return response
