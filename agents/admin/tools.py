"""Admin pages for tools. They are here, above `policies`, because they also read runbooks and articles."""

from collections.abc import Iterable
from typing import Any, cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html
from simple_history.admin import SimpleHistoryAdmin

from agents.admin import mcp, tool_fieldsets, tool_trials
from agents.insights.unchecked import unchecked_types
from agents.tools import dependents
from policies.arguments import schema_error
from policies.models import Risk, Tool
from policies.tool_forms import ToolForm
from support import credentials
from support.admin import NoRevert
from support.models import Product, User

UNTICK_IT = "Untick it on the product's page first."


class DependentsSafeToolForm(ToolForm):
    """Refuses an edit that would break a runbook, a chain or a context. Switching off is always allowed."""

    def take_earlier_locks(self, tool: Tool) -> None:
        _lock_runbooks_of(tool)

    def clean(self) -> None:
        super().clean()
        saved, data = self.instance, self.cleaned_data  # The instance takes the posted values later.
        if not saved.pk:
            return
        if saved.awaits_review and data.get("enabled"):
            self.add_error("enabled", "Review the server's change to this tool before you switch it on.")
        if "arguments" in data and not schema_error(data["arguments"]):
            edited = Tool(arguments=data["arguments"], read_only=data["read_only"])
            for error in dependents.broken_by(saved, edited):
                self.add_error(None, error)
        if "products" in data and not data["all_products"]:
            needs = [(use.version.runbook.product, str(use)) for use in dependents.uses_of(saved)]
            needs += [
                (each.product, f"the tool {each}") for each in dependents.tools_reading(saved) if each.product
            ]
            for product, use in needs:
                has_it = Tool.objects.for_product(product.pk).filter(pk=saved.pk).exists()
                if has_it and product not in data["products"]:
                    self.add_error(None, f"{product} needs this tool for {use}.")
        if not self.errors:
            self._keep_contexts_working()

    def _keep_contexts_working(self) -> None:
        saved, data = self.instance, self.cleaned_data
        names = ("risk", "read_only", "arguments", "raise_risk", "limit")
        posted = {name: data.get(name, getattr(saved, name)) for name in names}
        unmet = dependents.unmet_as_context(Tool(key=saved.key, **posted))
        for product in dependents.products_with_context(saved):
            is_taken_away = "products" in data and not (data["all_products"] or product in data["products"])
            if need := unmet or (is_taken_away and "keep it"):
                must = f"{'the tool' if unmet else product} must {need}"
                self.add_error(None, f"{_as_context(saved, product)}, so {must}. {UNTICK_IT}")


def _as_context(tool: Tool, product: Product) -> str:
    return f"{product} looks up {tool.key} before the first diagnosis"


def _lock_runbooks_of(tool: Tool) -> None:
    """The lock stops a runbook from starting to use the tool between reading its uses and writing it."""
    if tool.product:
        tool.product.lock()


@admin.register(Tool)
class ToolAdmin(NoRevert, SimpleHistoryAdmin):
    form = DependentsSafeToolForm
    object_history_template = "admin/policies/tool/history.html"
    list_display = ["key", "used_by", "risk_level", "needs", "check_for", "enabled"]
    list_filter = ["product", "risk", "enabled"]
    search_fields = ["key", "description"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tool]:
        return super().get_queryset(request).select_related("product").prefetch_related("products")

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, *(["review"] if Tool.objects.awaiting_review().exists() else [])]

    def get_fieldsets(self, request: HttpRequest, obj: Tool | None = None) -> Any:
        return (
            tool_fieldsets.BUILT_IN if obj and obj.is_built_in else tool_fieldsets.fieldsets_of(obj or Tool())
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Tool | None = None) -> list[str]:
        # Runbooks and stored calls name a tool by these two.
        return ["credential_status", *(["product", "key"] if obj else [])]

    def has_delete_permission(self, request: HttpRequest, obj: Tool | None = None) -> bool:
        return not (obj and obj.is_built_in) and super().has_delete_permission(request, obj)

    def get_deleted_objects(self, objs: Iterable[Tool], request: HttpRequest) -> Any:
        deleted, counts, permissions, protected = super().get_deleted_objects(objs, request)
        for tool in objs:
            _lock_runbooks_of(tool)
            protected += [f"{tool.key} is used by {use}." for use in dependents.uses_of(tool)]
            readers = [reader for reader in dependents.tools_reading(tool) if reader not in objs]
            protected += [f"The tool {reader} reads the result of {tool.key}." for reader in readers]
            products = dependents.products_with_context(tool)
            protected += [f"{_as_context(tool, product)}. {UNTICK_IT}" for product in products]
        return deleted, counts, permissions, protected

    @transaction.atomic
    def response_action(self, request: HttpRequest, queryset: QuerySet[Tool]) -> Any:
        """Django opens a transaction for a single deletion, but not for a bulk one."""
        return super().response_action(request, queryset)

    def save_model(self, request: HttpRequest, obj: Tool, form: ToolForm, change: bool) -> None:
        super().save_model(request, obj, form, change)
        # This is only a warning, because a check may be set up before its articles are.
        for warning in dependents.unknown_problem_types(obj).values():
            messages.warning(request, warning)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        chosen = request.GET.get("product__id__exact", "")
        product = Product.objects.filter(pk=chosen).first() if chosen.isdecimal() else None
        unchecked = unchecked_types(cast(User, request.user), product) if request.method == "GET" else []
        return super().changelist_view(request, {"unchecked": unchecked})

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return super().history_view(request, object_id, {"tries": tool_trials.latest_tries(object_id)})

    @admin.display(description="risk", ordering="risk")
    def risk_level(self, tool: Tool) -> str:
        can_rise = tool.risk != Risk.HIGH and (tool.raise_risk or tool.limit)
        return tool.risk.capitalize() + (", or higher by its rules" if can_rise else "")

    @admin.display(description="products")
    def used_by(self, tool: Tool) -> str:
        if not tool.is_built_in:
            return str(tool.product)
        names = "All" if tool.all_products else ", ".join(map(str, tool.products.all()))
        return f"{names or 'None'} (built in)"

    @admin.display(description="permission", ordering="permission")
    def needs(self, tool: Tool) -> str | None:
        if not tool.permission:
            return None
        shared = Product.objects.all() if tool.all_products else tool.products.all()
        this_tool, products = Tool.objects.filter(pk=tool.pk), [tool.product] if tool.product else shared
        lacking = ", ".join(str(each) for each in products if not this_tool.permitted(each.pk).exists())
        return f"{tool.permission} ({f'not granted for {lacking}' if lacking else 'granted'})"

    def review(self, tool: Tool) -> str | None:
        url = reverse("admin:policies_tool_review", args=[tool.pk])
        return format_html('<a href="{}">Changed on its server</a>', url) if tool.awaits_review else None

    def check_for(self, tool: Tool) -> str | None:
        unknown = dependents.unknown_problem_types(tool)
        names = (f"{name} (no such problem type)" if name in unknown else name for name in tool.verifies)
        return ", ".join(names) or None

    def credential_status(self, tool: Tool) -> str:
        return credentials.TOOL.status((tool.connection or tool).credential)

    def get_urls(self) -> list[URLPattern]:
        try_it = path("<int:pk>/try/", self.admin_site.admin_view(self.try_it), name="policies_tool_try")
        review = path("<int:pk>/review/", self.admin_site.admin_view(mcp.review), name="policies_tool_review")
        return [try_it, review, *super().get_urls()]

    def try_it(self, request: HttpRequest, pk: int) -> HttpResponse:
        tool = get_object_or_404(Tool.objects.exclude(product=None), pk=pk)
        if not self.has_change_permission(request, tool):
            raise PermissionDenied
        return tool_trials.trial_page(self, request, tool)
