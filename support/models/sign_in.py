import hashlib

from django.db import models
from simple_history.models import HistoricalRecords

from support.models.singleton import Singleton
from support.models.users import User


class SignInPolicy(Singleton):
    require_two_factor = models.BooleanField(
        "require two-factor sign-in of the team",
        default=False,
        help_text="Staff and admins without an authenticator app, you included, must set one up to go on.",
    )
    history = HistoricalRecords()

    class Meta:
        verbose_name = verbose_name_plural = "sign-in policy"


class ApiToken(models.Model):
    """Only a digest is kept, so a copy of the database signs nobody in."""

    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="api_tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    hint = models.CharField("starts with", max_length=8, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    # Only a token from POST /api/customer-tokens expires, and it works only for a customer.
    expires_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API token"

    def __str__(self) -> str:
        return f"{self.hint}…"

    @staticmethod
    def digest_of(token: str) -> str:
        return hashlib.sha256(token.encode()).hexdigest()
