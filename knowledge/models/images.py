from django.db import models

from support.models import Product


class Image(models.Model):
    """A picture that came with an import. Any of the product's articles shows it by naming its address."""

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="+")
    name = models.CharField(max_length=50)  # It is made from the content, so a picture is stored once.
    content = models.BinaryField()
    imported_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["product", "name"], name="image_name_unique_in_product")
        ]

    def __str__(self) -> str:
        return self.name
