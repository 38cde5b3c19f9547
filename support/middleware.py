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


def refuse_nul_in_address(get_response: View) -> View:
    """PostgreSQL raises on a NUL in any query, so none gets as far as a filter or a search box."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if "%00" in request.get_full_path():
            return JsonResponse({"detail": "The address contains a NUL character."}, status=400)
        return get_response(request)

    return middleware
