from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html_join
from simple_history.admin import SimpleHistoryAdmin

from agents.admin import mcp
from policies.models import Connection
from policies.tool_forms import JsonObjectField
from support import credentials
from support.admin import NoRevert

FIELDSETS: Any = [
    (None, {"fields": ["product", "key", "used_by"]}),
    (
        "Service",
        {
            "description": (
                "Give one of the two addresses. Any edit on this page cancels the calls through this "
                "connection that wait for a decision, or are approved but not yet sent."
            ),
            "fields": ["base_url", "mcp", "headers"],
        },
    ),
    ("Sign-in", {"fields": ["auth_type", "credential", "credential_status", "header_name", "username"]}),
    ("OAuth 2 only", {"fields": ["token_url", "client_id", "scope"]}),
]


class ConnectionForm(forms.ModelForm[Connection]):
    class Meta:
        field_classes = {"headers": JsonObjectField}
        widgets = dict.fromkeys(["base_url", "mcp", "token_url", "scope"], forms.TextInput({"class": "wide"}))
        help_texts = {
            "key": "What a product folder calls it. It cannot be changed later.",
            "base_url": "For an HTTP API, such as https://api.example.com. A tool's URL goes after it.",
            "headers": 'Sent with every request, and never a secret: {"Api-Version": "2026-01-01"}',
            "credential": "The name of the TOOL_SECRET_… variable that holds the secret.",
            "header_name": "For a key in a header, such as X-API-Key.",
            "username": "For HTTP basic. Leave it empty if the credential is a key alone, or user:password.",
            "scope": "Optional, with spaces between.",
        }


@admin.register(Connection)
class ConnectionAdmin(NoRevert, SimpleHistoryAdmin):
    form = ConnectionForm
    fieldsets = FIELDSETS
    list_display = ["key", "product", "address", "sign_in", "credential_status", "used_by"]
    list_filter = ["product"]
    search_fields = ["key", "base_url", "mcp"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Connection]:
        return super().get_queryset(request).select_related("product").prefetch_related("tools")

    def get_readonly_fields(self, request: HttpRequest, obj: Connection | None = None) -> list[str]:
        return ["used_by", "credential_status", *(["product", "key"] if obj else [])]

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(mcp.server_tools)
        return [path("<int:pk>/tools/", view, name="policies_connection_tools"), *super().get_urls()]

    def address(self, connection: Connection) -> str:
        return connection.base_url or f"{connection.mcp} (MCP)"

    @admin.display(description="sign-in", ordering="auth_type")
    def sign_in(self, connection: Connection) -> str:
        return connection.get_auth_type_display()

    def credential_status(self, connection: Connection) -> str:
        return credentials.TOOL.status(connection.credential)

    @admin.display(description="tools")
    def used_by(self, connection: Connection) -> str:
        tools = connection.tools.all() if connection.pk else []
        links = [(reverse("admin:policies_tool_change", args=[tool.pk]), tool.key) for tool in tools]
        return format_html_join(", ", '<a href="{}">{}</a>', links) or "None yet."
