from django.db import models
from django.utils import timezone

from support.models import User


class Erasure(models.Model):
    """Records that a customer was erased, and nothing that says who they were."""

    customer_number = models.BigIntegerField(help_text="Their id, to erase them again in a restored backup.")
    tickets = models.PositiveIntegerField()
    actor = models.ForeignKey(
        User,
        on_delete=models.SET_NULL,
        null=True,
        related_name="+",
        verbose_name="erased by",
        help_text="Empty for the command line.",
    )
    created_at = models.DateTimeField("erased at", default=timezone.now)

    def __str__(self) -> str:
        return f"Erasure {self.pk}"
