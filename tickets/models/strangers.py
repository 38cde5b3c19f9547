from django.db import models
from django.utils import timezone

from support.models import User


class Tally(models.Model):
    """How often one visitor, network or address has done one thing on one day."""

    day = models.DateField()
    key = models.CharField(max_length=64, help_text="A keyed digest, so that no address can be read here.")
    count = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "key"], name="one_tally_a_day")]

    def __str__(self) -> str:
        return f"{self.count} on {self.day}"


class AddressCode(models.Model):
    """The latest code that a stranger asked for. Only its digest is kept."""

    stranger = models.OneToOneField(User, on_delete=models.CASCADE, primary_key=True, related_name="+")
    email = models.EmailField()
    digest = models.CharField(max_length=64)
    tries = models.PositiveSmallIntegerField(default=0)
    sent_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Code of stranger {self.pk}"
