from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import URLPattern, path
from simple_history.admin import SimpleHistoryAdmin

from policies.models import Grant, Risk, Tool
from policies.tool_forms import ToolForm, TrialForm
from policies.trials import try_tool
from support import credentials
from support.admin import NoRevert
from support.errors import Refused
from support.models import Product

BUILT_IN_FIELDSETS = [
    (None, {"fields": ["key", "description", "enabled"]}),
    ("When it may run", {"fields": ["risk", "permission", "all_products", "products"]}),
]
HTTP_FIELDSETS = [
    (None, {"fields": ["product", "key", "description", "arguments", "enabled"]}),
    ("When it may run", {"fields": ["risk", "read_only", "permission"]}),
    (
        "Request",
        {
            "description": (
                "The URL's path, the query and the body may hold <code>{customer.email}</code>, "
                "<code>{customer.name}</code>, <code>{customer.id}</code>, <code>{ticket.id}</code> and "
                "<code>{arguments.NAME}</code>. Each value is encoded for its place. The model chooses the "
                "arguments, so name the customer only with <code>{customer.…}</code>."
            ),
            "fields": ["method", "url", "query", "body", "credential", "credential_status", "timeout"],
        },
    ),
    ("Result", {"fields": ["keep"]}),
    (
        "Use as a check",
        {
            "description": "A low-risk, read-only tool with no arguments can prove that a problem is fixed.",
            "fields": ["verifies", "passes_when"],
        },
    ),
]


@admin.register(Tool)
class ToolAdmin(NoRevert, SimpleHistoryAdmin):
    form = ToolForm
    list_display = ["key", "used_by", "risk_level", "needs", "check_for", "enabled"]
    list_filter = ["product", "risk", "enabled"]
    search_fields = ["key", "description"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Tool]:
        return super().get_queryset(request).select_related("product").prefetch_related("products")

    def get_fieldsets(self, request: HttpRequest, obj: Tool | None = None) -> Any:
        return BUILT_IN_FIELDSETS if obj and obj.is_built_in else HTTP_FIELDSETS

    def get_readonly_fields(self, request: HttpRequest, obj: Tool | None = None) -> list[str]:
        # Runbooks and stored calls name a tool by these two.
        return ["credential_status", *(["product", "key"] if obj else [])]

    def has_delete_permission(self, request: HttpRequest, obj: Tool | None = None) -> bool:
        return not (obj and obj.is_built_in) and super().has_delete_permission(request, obj)

    @admin.display(description="products")
    def used_by(self, tool: Tool) -> str:
        if not tool.is_built_in:
            return str(tool.product)
        names = "All" if tool.all_products else ", ".join(map(str, tool.products.all()))
        return f"{names or 'None'} (built in)"

    @admin.display(description="risk")
    def risk_level(self, tool: Tool) -> str:
        return Risk(tool.risk).name.capitalize()

    @admin.display(description="permission", ordering="permission")
    def needs(self, tool: Tool) -> str | None:
        if not tool.permission:
            return None
        products = Product.objects.all() if tool.is_built_in and tool.all_products else tool.products.all()
        if not tool.is_built_in:
            products = Product.objects.filter(pk=tool.product_id or 0)
        lacking = ", ".join(map(str, products.exclude(grants__permission=tool.permission)))
        return f"{tool.permission} ({f'not granted for {lacking}' if lacking else 'granted'})"

    def check_for(self, tool: Tool) -> str | None:
        return ", ".join(tool.verifies) or None

    def credential_status(self, tool: Tool) -> str:
        if not tool.credential:
            return "None is sent."
        try:
            credentials.TOOL.read(tool.credential)
        except credentials.Unusable as error:
            return str(error)
        return f"The variable {tool.credential} is set."

    def get_urls(self) -> list[URLPattern]:
        try_it = path("<int:pk>/try/", self.admin_site.admin_view(self.try_it), name="policies_tool_try")
        return [try_it, *super().get_urls()]

    def try_it(self, request: HttpRequest, pk: int) -> HttpResponse:
        tool = get_object_or_404(Tool.objects.exclude(product=None), pk=pk)
        if not self.has_change_permission(request, tool):
            raise PermissionDenied
        form, trial = TrialForm(tool, request.POST if request.method == "POST" else None), None
        if form.is_valid():
            try:
                trial = try_tool(tool, **form.call_details(), confirmation=request.POST.get("confirm", ""))
            except Refused as refusal:
                form.add_error(None, str(refusal))
        if trial and trial.outcome:
            whom = form.customer.email or "no customer"
            self.log_change(request, tool, f"Tried it for {whom}: {trial.outcome.status}.")
        page = {"title": f"Try {tool.key}", "opts": self.opts, "tool": tool, "form": form, "trial": trial}
        return render(request, "admin/policies/tool/try.html", self.admin_site.each_context(request) | page)


@admin.register(Grant)
class GrantAdmin(NoRevert, SimpleHistoryAdmin):
    list_display = ["permission", "product", "unlocks"]
    list_filter = ["product"]
    list_select_related = ["product"]
    search_fields = ["permission"]

    def unlocks(self, grant: Grant) -> str:
        tools = Tool.objects.for_product(grant.product_id).filter(permission=grant.permission)
        return ", ".join(map(str, tools)) or "No tool needs this permission."
