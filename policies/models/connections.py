import hashlib
import json
import re
from collections.abc import Iterator

from django.core.exceptions import ValidationError
from django.db import models
from simple_history.models import HistoricalRecords

from policies import connection_fields, definitions
from support import credentials
from support.models import Product

# For each sign-in, the fields that it needs and then those that it may have.
_SIGN_INS = {
    "": ((), ()),
    "bearer": (("credential",), ()),
    "header": (("credential", "header_name"), ()),
    "basic": (("credential",), ("username",)),
    "oauth2": (("credential", "token_url", "client_id"), ("scope",)),
}
_SIGN_IN_FIELDS = {
    "credential": "a credential",
    "header_name": "a header's name",
    "username": "a user name",
    "token_url": "a token URL",
    "client_id": "a client id",
    "scope": "a scope",
}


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

    def clean(self) -> None:
        typed = ("base_url", "mcp", "headers", *_SIGN_IN_FIELDS)
        found = [(name, definitions.storage_error(getattr(self, name))) for name in typed]
        if not any(error for _, error in found):  # The other checks can only read values that can be stored.
            found = [*self._address_errors(), *self._sign_in_errors()]
            found.append(("headers", connection_fields.headers_error(self.headers, self.header_name)))
        if first_errors := {name: error for name, error in reversed(found) if error}:
            raise ValidationError(first_errors)

    def _address_errors(self) -> Iterator[tuple[str, str | None]]:
        if bool(self.base_url) == bool(self.mcp):
            both = ", not both" if self.mcp else ""
            yield "base_url", f"Give a base URL for an HTTP API, or the address of an MCP server{both}."
        name = "mcp" if self.mcp else "base_url"
        if self.pk and self.tools.filter(**{f"connection__{name}": ""}).exists():
            yield name, "A connection that has tools cannot change between HTTP and MCP. Add a new one."
        if "?" in self.base_url:
            yield "base_url", "A base URL has no query. Put that in each tool's query."
        for name in ("base_url", "mcp", "token_url"):
            if url := getattr(self, name):
                yield name, connection_fields.url_error(url)

    def _sign_in_errors(self) -> Iterator[tuple[str, str | None]]:
        if self.auth_type not in _SIGN_INS:
            return  # The field has its own message.
        needed, optional = _SIGN_INS[self.auth_type]
        sign_in = f"The sign-in “{self.get_auth_type_display()}”"
        for name, label in _SIGN_IN_FIELDS.items():
            if name in needed and not getattr(self, name):
                yield name, f"{sign_in} needs {label}."
            elif getattr(self, name) and name not in (*needed, *optional):
                yield name, f"{sign_in} does not use {label}. Remove it, or choose another sign-in."
        if self.credential:
            yield "credential", credentials.TOOL.name_error(self.credential)
        if self.header_name:
            yield "header_name", connection_fields.header_name_error(self.header_name)
        for name in ("username", "client_id"):
            if getattr(self, name).startswith(credentials.TOOL.prefix):
                yield name, "This is sent as it is written. Only the credential can name a variable."
        if ":" in self.username:
            yield "username", "A user name cannot contain a colon. The password goes in the credential."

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
