from typing import Any

from django.core.exceptions import RequestDataTooBig
from rest_framework.response import Response
from rest_framework.views import exception_handler

from support import limits
from support.errors import Refused, TooFast


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Refused):
        headers = {"Retry-After": "60"} if isinstance(error, TooFast) else None
        return Response({"detail": str(error)}, status=error.status, headers=headers)
    if isinstance(error, RequestDataTooBig):
        return Response({"detail": limits.REQUEST_TOO_LARGE}, status=400)
    return exception_handler(error, context)
