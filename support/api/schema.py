import threading
from typing import Any

from django.http import QueryDict
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from support.api.throttles import SchemaReads

_generating = threading.Lock()


class Schema(SpectacularAPIView):
    throttle_classes = [SchemaReads]

    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> Response:
        request.GET = QueryDict()  # there is one `lang` and one `version`, and the latter goes into a header
        with _generating:  # drf-spectacular loads its extensions on first use, and two threads at once fail
            return super().get(request, *args, **kwargs)
