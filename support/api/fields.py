from difflib import get_close_matches
from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from support import limits
from support.errors import Refused
from support.models import Product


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


def read_input(request: Request, serializer: type[serializers.Serializer]) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return given.validated_data


def refuse_misspelt_fields(serializer: serializers.Serializer) -> None:
    """An unknown field is ignored, unless it looks meant for one that was left out."""
    unknown = {name.casefold(): name for name in serializer.initial_data if name not in serializer.fields}
    for field in map(str, serializer.fields):
        if field not in serializer.initial_data and (close := get_close_matches(field, unknown, cutoff=0.8)):
            fault = f"There is no field {unknown[close[0]]!a}. Did you mean '{field}'?"
            raise serializers.ValidationError({field: fault})
