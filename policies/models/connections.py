import hashlib
import json
import re

from django.db import models
from simple_history.models import HistoricalRecords

from support.models import Product


class Connection(models.Model):
    """Where a service is and how to sign in to it, for all the tools that call it."""

    class Auth(models.TextChoices):
        NONE = "", "None"
        BEARER = "bearer", "A bearer token"
        HEADER = "header", "A key in a header"
        BASIC = "basic", "HTTP basic"
        OAUTH2 = "oauth2", "OAuth 2 client credentials"

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="connections")
    key = models.SlugField(max_length=100, db_index=False)
    base_url = models.CharField("base URL", max_length=2000, blank=True, help_text="For an HTTP API.")
    mcp = models.CharField("MCP address", max_length=2000, blank=True, help_text="For an MCP server.")
    headers = models.JSONField(default=dict, blank=True, help_text="Sent with every request. No secrets.")

    auth_type = models.CharField("sign-in", max_length=10, choices=Auth, blank=True)
    credential = models.CharField(
        max_length=100, blank=True, help_text="The TOOL_SECRET_… variable that holds the secret."
    )
    header_name = models.CharField(max_length=100, blank=True, help_text="Such as X-API-Key.")
    username = models.CharField("user name", max_length=200, blank=True)
    token_url = models.CharField("token URL", max_length=2000, blank=True)
    client_id = models.CharField("client id", max_length=200, blank=True)
    scope = models.CharField(max_length=500, blank=True)

    history = HistoricalRecords()

    class Meta:
        ordering = ["key", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["product", "key"],
                name="connection_key_unique_in_product",
                violation_error_message="This product already has a connection with that key.",
            )
        ]

    def __str__(self) -> str:
        return self.key

    def url_for(self, url: str) -> str:
        """A tool's relative URL goes after the base URL's own path, whether or not it starts with a slash."""
        if re.match(r"(?i)[a-z][a-z0-9+.-]*://", url):
            return url
        if not url or url.startswith("?"):
            return self.base_url + url
        return f"{self.base_url.rstrip('/')}/{url.lstrip('/')}"

    @property
    def fingerprint(self) -> str:
        """It is part of each of its tools' fingerprints, so an edit cancels what was approved through it."""
        definition = [
            *[self.key, self.base_url, self.mcp, self.headers, self.auth_type, self.credential],
            *[self.header_name, self.username, self.token_url, self.client_id, self.scope],
        ]
        return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()
