from rest_framework import serializers

from support.models import Product


class ProductField(serializers.SlugRelatedField):
    default_error_messages = {"does_not_exist": "There is no product with the slug “{value}”."}

    def __init__(self) -> None:
        super().__init__(slug_field="slug", queryset=Product.objects.all())

    def to_internal_value(self, data: str) -> Product:
        return super().to_internal_value(serializers.CharField(max_length=100).run_validation(data))
