from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse

from support import views

View = Callable[[HttpRequest], HttpResponse]

OPERATIONS: dict[str, View] = {"/healthz": views.healthz, "/readyz": views.readyz, "/metrics": views.metrics}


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
