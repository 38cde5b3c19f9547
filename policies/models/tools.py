from collections.abc import Collection
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils.functional import cached_property
from simple_history.models import HistoricalRecords

from policies import digests
from policies.models import tool_validation
from policies.models.tool_definition import ToolDefinition
from support.models import Product


class ToolQuerySet(models.QuerySet["Tool"]):
    def for_product(self, product_id: int) -> "ToolQuerySet":
        """The product's own tools and the built-in ones chosen for it, whether on or off."""
        chosen = Tool.products.through.objects.filter(product=product_id).values("tool")
        return self.filter(
            Q(product=product_id) | Q(product=None) & (Q(all_products=True) | Q(pk__in=chosen))
        )

    def permitted(self, product_id: int) -> "ToolQuerySet":
        """The product's tools that need no permission, or one that the product has granted."""
        granted = Grant.objects.filter(product=product_id).values("permission")
        return self.for_product(product_id).filter(Q(permission="") | Q(permission__in=granted))

    def awaiting_review(self) -> "ToolQuerySet":
        return self.filter(mcp_change__isnull=False).exclude(mcp_tool="")


class Tool(ToolDefinition):
    """A tool with no product is built in. Any other calls an HTTP API or an MCP server."""

    history = HistoricalRecords(m2m_fields=["products"])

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
        if stored and not digests.same(stored, self.mcp_definition):
            self.mcp_revision += 1
            if digests.same(self.mcp_change, self.mcp_definition):
                self.mcp_change = None

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        self.permission = _trimmed(self.permission)
        if isinstance(self.verifies, list):
            self.verifies = [name.strip() if isinstance(name, str) else name for name in self.verifies]
        # Only a migration adds a tool with no product.
        super().clean_fields({*(exclude or ()), "product"} if self.pk and self.is_built_in else exclude)

    def clean(self) -> None:
        if not (self.pk and self.is_built_in):
            others = Tool.objects.filter(product=self.product_id).exclude(pk=self.pk)
            tool_validation.validate(self, peers=self.peers, stored=others)

    @cached_property
    def peers(self) -> dict[str, "Tool"]:
        """The tools whose results it may read. A folder sets this, since it saves many in any order."""
        return {tool.key: tool for tool in Tool.objects.for_product(self.product_id or 0)}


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


def _trimmed(permission: object) -> str:
    """The gate compares a tool's permission with a grant exactly."""
    return str(permission or "").strip()
