import hashlib
import json
from typing import Any

from django.db import models

from policies.expressions.scope import members
from policies.expressions.templates import names_read_by
from policies.models.connections import Connection
from policies.rules import Rules
from support.models import Product

# These enter the fingerprint only when they are set, so that a tool which uses none keeps its own.
_OPTIONAL_FIELDS = (
    *("form", "mcp_tool", "mcp_revision", "result", "links", "summary"),
    *("choose_from", "requires", "raise_risk", "limit"),
)


class Risk(models.TextChoices):
    LOW = "low", "Low: runs at once"
    MEDIUM = "medium", "Medium: the customer consents first"
    HIGH = "high", "High: staff approve first"


class ToolDefinition(models.Model):
    """What an admin writes of a tool, and what follows from that alone."""

    class Method(models.TextChoices):
        GET = "GET", "GET"
        POST = "POST", "POST"
        PUT = "PUT", "PUT"
        PATCH = "PATCH", "PATCH"
        DELETE = "DELETE", "DELETE"

    product = models.ForeignKey(Product, on_delete=models.CASCADE, null=True, related_name="tools")
    key = models.SlugField(max_length=100, db_index=False)
    description = models.CharField(max_length=500, help_text="Read by the model, staff and customers.")
    arguments = models.JSONField(default=dict, blank=True, help_text="A JSON Schema. Leave empty for none.")
    permission = models.CharField(
        max_length=100, blank=True, help_text="The product must grant this to the AI. Leave empty for none."
    )
    risk = models.CharField(max_length=10, choices=Risk, default=Risk.HIGH)
    read_only = models.BooleanField(default=False, help_text="It changes nothing, so it is safe to repeat.")
    enabled = models.BooleanField(default=True)

    # Built-in tools only.
    all_products = models.BooleanField(default=False)
    products = models.ManyToManyField(Product, blank=True, related_name="+")

    # The product's own tools only.
    connection = models.ForeignKey(Connection, models.RESTRICT, null=True, blank=True, related_name="tools")
    method = models.CharField(max_length=6, choices=Method, default=Method.GET)
    url = models.CharField("URL", max_length=2000, blank=True)
    query = models.JSONField(default=dict, blank=True)
    body = models.JSONField("JSON body", null=True, blank=True)
    form = models.JSONField("form body", null=True, blank=True)
    mcp_tool = models.CharField("MCP tool", max_length=200, blank=True, help_text="Its name on the server.")
    mcp_definition = models.JSONField(
        default=dict, blank=True, help_text="What the server said of the tool when it was last reviewed."
    )
    mcp_change = models.JSONField(
        null=True, blank=True, editable=False, help_text="What the server says now, until it is reviewed."
    )
    # The fingerprint holds this in place of the definition, so that pinning the first one cancels nothing.
    mcp_revision = models.PositiveIntegerField(default=0, editable=False)
    credential = models.CharField(
        max_length=100, blank=True, help_text="The TOOL_SECRET_… variable to send as a bearer token."
    )
    timeout = models.PositiveSmallIntegerField(default=10, help_text="Seconds.")
    result = models.CharField(
        max_length=1000, blank=True, help_text="JMESPath that reshapes the answer before anything reads it."
    )
    links = models.JSONField(
        default=list, blank=True, help_text="The result's fields whose links the AI may pass on."
    )
    keep = models.JSONField(
        "result fields to keep", default=list, blank=True, help_text="All, if left empty."
    )
    verifies = models.JSONField(
        default=list, blank=True, help_text="The problem types that this is the check for."
    )
    passes_when = models.CharField(max_length=500, blank=True, help_text="JMESPath on the JSON result.")
    summary = models.CharField(
        max_length=500, blank=True, help_text="What a call will do, for the customer and the approver."
    )
    # policies/rules.py has the shape of these four.
    choose_from = models.JSONField(default=dict, blank=True)
    requires = models.JSONField(default=list, blank=True)
    raise_risk = models.JSONField(default=list, blank=True)
    limit = models.JSONField(default=dict, blank=True)

    class Meta:
        abstract = True

    @property
    def is_built_in(self) -> bool:
        return self.product_id is None

    @property
    def is_mcp(self) -> bool:
        return bool(self.mcp_tool)

    @property
    def awaits_review(self) -> bool:
        return self.is_mcp and self.mcp_change is not None

    @property
    def uses_identity(self) -> bool:
        if self.is_built_in:
            return self.key == "ticket_status"
        return any(members(self.names, root) for root in ("customer", "results", "steps"))

    @property
    def rules(self) -> Rules:
        return Rules.model_validate({name: getattr(self, name) for name in Rules.model_fields})

    @property
    def request(self) -> list[Any]:
        """The templates of all that is sent."""
        return [self.url, self.query, self.body, self.form]

    @property
    def request_names(self) -> set[str]:
        """An MCP tool with no body sends its arguments, whose names need not be ones that braces can hold."""
        if self.is_mcp and self.body is None:
            return {f"arguments.{name}" for name in self.argument_names}
        return names_read_by(self.request)

    @property
    def names(self) -> set[str]:
        """The names that its request, its summary and its rules read, such as `results.account`."""
        if not (self.summary or self.choose_from or self.requires or self.raise_risk):
            return self.request_names
        rules = self.rules
        words = [self.summary, *(requirement.otherwise for requirement in rules.requires)]
        return self.request_names | rules.names | names_read_by(words, escapes=True)

    def sends(self, argument: str) -> bool:
        """Whether the argument has any effect on the request."""
        head = argument.partition(".")[0]
        names = [f"arguments.{head}", f"arguments.{argument}", f"chosen.{argument}", "arguments"]
        return not self.request_names.isdisjoint(names)

    @property
    def argument_names(self) -> list[str]:
        properties = self.arguments.get("properties") if isinstance(self.arguments, dict) else None
        return list(properties) if isinstance(properties, dict) else []

    @property
    def is_always_low_risk(self) -> bool:
        return self.risk == Risk.LOW and not (self.raise_risk or self.limit)

    @property
    def can_be_a_check(self) -> bool:
        return not self.is_built_in and not self.unmet_check_requirements

    @property
    def unmet_check_requirements(self) -> list[str]:
        needs = {
            "be low-risk": self.is_always_low_risk,
            "be read-only": self.read_only,
            "take no arguments": not self.argument_names,
            "have a pass condition": self.passes_when,
        }
        return [need for need, is_met in needs.items() if not is_met]

    @property
    def fingerprint(self) -> str:
        """Changes with any edit, so that what was approved, or checked before, is what runs."""
        definition: list[Any] = [
            *[self.product_id, self.key, self.description, self.arguments, self.permission, self.risk],
            *[self.read_only, self.enabled, self.method, self.url, self.query, self.body, self.credential],
            *[self.timeout, self.keep, self.verifies, self.passes_when],
        ]
        optional = {name: value for name in _OPTIONAL_FIELDS if (value := getattr(self, name))}
        if self.connection:
            optional["connection"] = self.connection.fingerprint
        definition += [optional] if optional else []
        return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()
