import logging
from typing import Any

from django.db import OperationalError
from django.http import HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from support import disk, limits
from support.errors import Busy, Refused

logger = logging.getLogger(__name__)


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    """Every error has a `detail` to show. Invalid fields are also listed under their own names."""
    if disk.explains(error):
        error = Busy(disk.FULL)
    if isinstance(error, OperationalError):
        logger.error("The database failed a request.", exc_info=error)
        error = Busy(
            "The database is not answering. Try again, with the same Idempotency-Key if you sent one."
        )
    if isinstance(error, Refused):
        headers = {"Retry-After": str(error.retry_seconds)} if error.retry_seconds else None
        return Response({"detail": str(error)}, status=error.status, headers=headers)
    if detail := limits.REQUEST_ERRORS.get(type(error)):
        return Response({"detail": detail}, status=400)
    if isinstance(error, ValidationError):
        fields = error.detail if isinstance(error.detail, dict) else {}
        return Response({**fields, "detail": _in_words(error.detail)}, status=400)
    return exception_handler(error, context)


def _in_words(errors: object) -> str:
    if isinstance(errors, dict):
        return " ".join(f"{field}: {_in_words(error)}" for field, error in errors.items())
    return " ".join(map(_in_words, errors)) if isinstance(errors, list) else str(errors)


@csrf_exempt
def unknown_route(request: HttpRequest) -> JsonResponse:
    detail = "There is no such route. Routes have no trailing slash, and /api/docs lists them."
    return JsonResponse({"detail": detail}, status=404)
