import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest, HttpResponse, JsonResponse

from support import logs, views
from support.database import release_database

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]

OPERATIONS: dict[str, View] = {"/healthz": views.healthz, "/readyz": views.readyz, "/metrics": views.metrics}


class RequestLog:
    """A line for each post and each failure. It names the route: an address can hold a search or a token."""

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


def answer_operations(get_response: View) -> View:
    """Probes and scrapers call a machine by its own address, which the host check further in would refuse."""

    def middleware(request: HttpRequest) -> HttpResponse:
        return OPERATIONS.get(request.path, get_response)(request)

    return middleware


def refuse_unreadable(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        # Django would read a chunked body as an empty one.
        if "Transfer-Encoding" in request.headers and not request.headers.get("Content-Length"):
            return JsonResponse({"detail": "Send the body with a Content-Length, not in chunks."}, status=411)
        # PostgreSQL raises on a NUL in any query, so none gets as far as a filter or a search box.
        if "%00" in request.get_full_path():
            return JsonResponse({"detail": "The address contains a NUL character."}, status=400)
        return get_response(request)

    return middleware


def spare_the_pool(get_response: View) -> View:
    """Or eight slow clients would hold all of the process's connections. Uploads see to their own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.content_type != "multipart/form-data":
            with suppress(RequestDataTooBig):  # which whoever reads it next explains
                _ = request.body
        response = get_response(request)
        if response.streaming:
            release_database()
        return response

    return middleware
