"""The API refuses what it does not know. Ignoring a misspelt `internal` would mail a note to the customer."""

from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice
from typing import Any

from rest_framework import serializers
from rest_framework.parsers import FormParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.views import APIView

from support import limits
from support.api.parsers import BoundedJSONParser
from support.errors import Refused
from support.models import Product

MOST_NAMES_REPORTED = 5
LONGEST_NAME_REPORTED = 50
# A route that takes no input uses these, because clients send an empty body under any of these types.
ANY_PARSER = [BoundedJSONParser, FormParser, MultiPartParser]


def probably_meant(name: str, known: Collection[str]) -> str | None:
    return next(iter(get_close_matches(name[:LONGEST_NAME_REPORTED].casefold(), known, cutoff=0.8)), None)


def refuse_unknown(given: Iterable[str], known: Collection[str], *, noun: str = "field") -> None:
    """Each error is listed under the name that was probably meant, or else under the unknown one."""
    errors = {}
    for name in islice((name for name in given if name not in known), MOST_NAMES_REPORTED):
        shown = ascii(name[:LONGEST_NAME_REPORTED])
        if meant := probably_meant(name, known):
            errors[meant] = [f"There is no {noun} {shown}. Did you mean '{meant}'?"]
        else:
            errors[shown[1:-1]] = [f"There is no {noun} {shown}. This takes {', '.join(known) or 'none'}."]
    if errors:
        raise serializers.ValidationError(errors)


class Input(serializers.Serializer):
    """The base of every request body, and of each object inside one."""

    also_known: Collection[str] = ()  # names that the view reads itself

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping):
            refuse_unknown(data, dict.fromkeys([*map(str, self.fields), *self.also_known]))
        return super().to_internal_value(data)


def read_input(request: Request, serializer: type[Input] | None) -> dict[str, Any]:
    """With no serializer, the body must be empty."""
    given = (serializer or Input)(data=request.data)
    given.is_valid(raise_exception=True)
    return given.validated_data


class Route(APIView):
    """The base of every API view. Its filters and its paginator add to its `query_parameters`."""

    query_parameters: Collection[str] = ()

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        known = list(self.query_parameters)
        if request.method != "POST":
            if filters := getattr(self, "filterset_class", None):
                known += filters.base_filters
            if pages := getattr(self, "paginator", None):
                known += [pages.page_size_query_param, pages.cursor_query_param]
        # REST framework reads `format` itself.
        refuse_unknown((name for name in request.query_params if name != "format"), known, noun="parameter")


class TextField(serializers.CharField):
    """A JSON string, checked by the same rules and in the same words as on the pages."""

    def __init__(self, *, name: str, limit: int, **kwargs: Any) -> None:
        super().__init__(max_length=limit, error_messages={"blank": f"The {name} is empty."}, **kwargs)
        self.name, self.limit = name, limit

    def to_internal_value(self, data: object) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        try:
            return limits.clean_text(data, name=self.name, limit=self.limit)
        except Refused as refusal:
            raise serializers.ValidationError(str(refusal)) from None


class ProductField(serializers.SlugRelatedField):
    default_error_messages = {"does_not_exist": "There is no product with the slug “{value}”."}

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(slug_field="slug", queryset=Product.objects.all(), **kwargs)

    def to_internal_value(self, data: str) -> Product:
        return super().to_internal_value(TextField(name="slug", limit=100).run_validation(data))


class BoundedListField(serializers.ListField):
    """Checks its length before its items. `ListField` does so after, and a request has room for 600,000."""

    max_length: int

    def __init__(self, *, max_length: int, **kwargs: Any) -> None:
        super().__init__(max_length=max_length, **kwargs)

    def to_internal_value(self, data: Any) -> list[Any]:
        if isinstance(data, list) and len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        return super().to_internal_value(data)
