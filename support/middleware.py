import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, HttpResponsePermanentRedirect, JsonResponse
from django.utils.deprecation import MiddlewareMixin

from support import logs, views
from support.database import release_database
from support.loopback import LOOPBACK

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]

OPERATIONS: dict[str, View] = {"/healthz": views.healthz, "/readyz": views.readyz, "/metrics": views.metrics}


class RequestLog:
    """Logs each post and each failure by its route, because an address can hold a search or a token."""

    def __init__(self, get_response: View) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        logs.begin()
        began = time.monotonic()
        response = self.get_response(request)
        if request.resolver_match and (request.method == "POST" or response.status_code >= 500):
            fields = {
                "method": request.method,
                "route": f"/{request.resolver_match.route}",
                "status": response.status_code,
                "seconds": round(time.monotonic() - began, 3),
            }
            level = logging.WARNING if response.status_code >= 500 else logging.INFO
            logger.log(level, "A request was answered.", extra={"fields": fields})
        return response

    def process_view(self, request: HttpRequest, view: View, args: Any, ids: dict[str, Any]) -> None:
        api_ticket = ids.get("id") if request.path.startswith("/api/tickets/") else None
        logs.note(
            ticket_id=ids.get("ticket_id", api_ticket), session_id=ids.get("session_id", ids.get("chat_id"))
        )


class AnswerOperations(MiddlewareMixin):
    """Probes and scrapers call a machine by its own address, which the host check further in would refuse."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        view = OPERATIONS.get(request.path)
        return view(request) if view else None


class RefuseUnreadable(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        # Django would read a chunked body as an empty one.
        if "Transfer-Encoding" in request.headers and not request.headers.get("Content-Length"):
            return JsonResponse({"detail": "Send the body with a Content-Length, not in chunks."}, status=411)
        # PostgreSQL raises on a NUL in any query, so none gets as far as a filter or a search box.
        if "%00" in request.get_full_path():
            return JsonResponse({"detail": "The address contains a NUL character."}, status=400)
        return None


class SpareConnections(MiddlewareMixin):
    """Keeps slow clients from holding the pool's eight connections. LimitedUpload does so for uploads."""

    def process_request(self, request: HttpRequest) -> None:
        if request.content_type != "multipart/form-data":
            with suppress(RequestDataTooBig):  # The view meets this error again, and explains it.
                _ = request.body

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.streaming:
            release_database()
        return response


class RequireHttps(MiddlewareMixin):
    """SECURE_SSL_REDIRECT would also turn away a script that calls 127.0.0.1, where nothing speaks HTTPS."""

    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        is_downgraded = settings.SITE_URL.startswith("https:") and not request.is_secure()
        if is_downgraded and urlsplit(f"//{request.get_host()}").hostname not in LOOPBACK:
            secure = settings.SITE_URL + request.get_full_path()
            return HttpResponsePermanentRedirect(secure, preserve_request=True)
        return None
