import hashlib
import json
from collections.abc import Collection
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from simple_history.models import HistoricalRecords

from policies import definitions, mcp_definitions
from policies.arguments import schema_error
from policies.expressions.scope import members
from policies.expressions.syntax import syntax_error
from policies.expressions.templates import names_read_by
from policies.models.connections import Connection
from policies.results import is_list_of_names
from policies.rules import Rules
from support import credentials
from support.models import Product

_TYPED_FIELDS = (
    *("description", "permission", "key", "arguments", "url", "query", "body"),
    *("credential", "timeout", "keep", "verifies", "passes_when"),
)
# These enter the fingerprint only when they are set, so that a tool which uses none keeps its own.
_OPTIONAL_FIELDS = (
    *("form", "mcp_tool", "mcp_revision", "result", "links", "summary"),
    *("choose_from", "requires", "raise_risk", "limit"),
)


class Risk(models.TextChoices):
    LOW = "low", "Low: runs at once"
    MEDIUM = "medium", "Medium: the customer consents first"
    HIGH = "high", "High: staff approve first"


class ToolQuerySet(models.QuerySet["Tool"]):
    def for_product(self, product_id: int) -> "ToolQuerySet":
        """The product's own HTTP tools and the built-in ones chosen for it, whether on or off."""
        chosen = Tool.products.through.objects.filter(product=product_id).values("tool")
        return self.filter(
            Q(product=product_id) | Q(product=None) & (Q(all_products=True) | Q(pk__in=chosen))
        )

    def permitted(self, product_id: int) -> "ToolQuerySet":
        """The product's tools that need no permission, or one that the product has granted."""
        granted = Grant.objects.filter(product=product_id).values("permission")
        return self.for_product(product_id).filter(Q(permission="") | Q(permission__in=granted))


class Tool(models.Model):
    """A tool with no product is built in. Any other calls an HTTP API or an MCP server."""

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

    history = HistoricalRecords(m2m_fields=[products])

    objects = ToolQuerySet.as_manager()

    class Meta:
        ordering = ["key", "id"]
        constraints = [
            models.UniqueConstraint(
                fields=["product", "key"],
                name="tool_key_unique_in_product",
                violation_error_message="This product already has a tool with that key.",
            ),
            models.UniqueConstraint(fields=["key"], condition=Q(product=None), name="built_in_key_unique"),
        ]

    def __str__(self) -> str:
        return self.key

    def save(self, *args: Any, **options: Any) -> None:
        if self.is_mcp and self.pk:
            self._revise_mcp_definition()
        self.enabled = self.enabled and not self.awaits_review
        super().save(*args, **options)

    def _revise_mcp_definition(self) -> None:
        """A definition can be replaced but not removed, or the next call would pin any that it found."""
        stored = Tool.objects.filter(pk=self.pk).values_list("mcp_definition", flat=True).first()
        self.mcp_definition = self.mcp_definition or stored or {}
        if stored and not mcp_definitions.same(stored, self.mcp_definition):
            self.mcp_revision += 1
            if mcp_definitions.same(self.mcp_change, self.mcp_definition):
                self.mcp_change = None

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        self.permission = _trimmed(self.permission)
        if isinstance(self.verifies, list):
            self.verifies = [name.strip() if isinstance(name, str) else name for name in self.verifies]
        # Only a migration adds a tool with no product.
        super().clean_fields({*(exclude or ()), "product"} if self.pk and self.is_built_in else exclude)

    def clean(self) -> None:
        if self.pk and self.is_built_in:
            return
        # The later checks can only read values that can be stored.
        _raise_any({name: definitions.storage_error(getattr(self, name)) for name in _TYPED_FIELDS})
        _raise_any(
            {
                "key": definitions.key_error(self.key),
                "arguments": schema_error(self.arguments),
                "url": definitions.url_error(self.url, self.arguments),
                "query": definitions.query_error(self.query, self.arguments),
                "body": definitions.body_error(self.body, self.method, self.arguments),
                "credential": credentials.TOOL.name_error(self.credential) if self.credential else None,
                "timeout": definitions.timeout_error(self.timeout),
                "keep": definitions.keep_error(self.keep),
                "verifies": self._verifies_error(),
                "passes_when": syntax_error(self.passes_when) if self.passes_when else None,
            }
        )

    def _verifies_error(self) -> str | None:
        if not is_list_of_names(self.verifies):
            return "What a tool verifies must be a list of problem types."
        if not self.verifies:
            return None
        if unmet := self.unmet_check_requirements:
            return f"A check must {' and '.join(unmet)}."
        for other in Tool.objects.filter(product=self.product_id).exclude(pk=self.pk):
            taken = {name.casefold() for name in other.verifies}  # A session ignores case too.
            if shared := [name for name in self.verifies if name.casefold() in taken]:
                return f"{other.key} is already the check for {shared[0]}. A problem type has one check."
        return None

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
        """The templates of all that is sent. An MCP tool with no body of its own sends its arguments."""
        if self.mcp_tool and self.body is None:
            return ["", {}, {name: f"{{arguments.{name}}}" for name in self.argument_names}]
        return [self.url, self.query, self.body, self.form]

    @property
    def request_names(self) -> set[str]:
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
        return not self.request_names.isdisjoint([f"arguments.{head}", f"chosen.{argument}", "arguments"])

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


class Grant(models.Model):
    """A permission that the AI holds for one product."""

    product = models.ForeignKey(Product, on_delete=models.CASCADE, related_name="grants")
    permission = models.CharField(max_length=100)
    history = HistoricalRecords()

    class Meta:
        verbose_name = "AI permission"
        ordering = ["product", "permission"]
        constraints = [models.UniqueConstraint(fields=["product", "permission"], name="granted_once")]

    def __str__(self) -> str:
        return f"{self.product}: {self.permission}"

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        self.permission = _trimmed(self.permission)
        super().clean_fields(exclude)


def _raise_any(errors: dict[str, str | None]) -> None:
    if found := {field: error for field, error in errors.items() if error}:
        raise ValidationError(found)


def _trimmed(permission: object) -> str:
    """The gate compares a tool's permission with a grant exactly."""
    return str(permission or "").strip()
