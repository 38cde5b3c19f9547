"""A product's page. It is here, above `support`, because the AI's settings name tools."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from agents.admin import checklist
from agents.tools import dependents
from policies.models import Tool
from support import admin as support_admin
from support import credentials
from support.branding import logos
from support.forms import LinesField
from support.models import Product
from support.templatetags.branding import brand_logo
from support.visits.identity import secret_warning

ENDINGS = ("How a fault ends", {"fields": ["unproven_fixes", "watch_hours"]})
LOOK_UPS = ("What the AI is told, and may look up", {"fields": ["guidance", "context", "early_look_ups"]})
HELP_CENTRE = ("Help centre", {"fields": ["help_centre", "colour", "current_logo", "logo", "remove_logo"]})
WIDGET = ("Widget", {"fields": ["widget_origins", "widget_secret", "widget_secret_status", "widget_tag"]})
CONTEXT_HELP = (
    "Their results are in front of the model when it first reads a ticket. Only a low-risk, read-only tool "
    "that needs no argument is offered. One that names the customer waits until they have signed in."
)


class ProductForm(forms.ModelForm[Product]):
    context = forms.MultipleChoiceField(
        label="Look-ups before the first diagnosis",
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text=CONTEXT_HELP,
    )
    logo = forms.FileField(
        label="New logo",
        required=False,
        widget=forms.FileInput({"accept": "image/png,image/jpeg,image/gif,image/webp"}),
        help_text="A PNG, JPEG, GIF or WebP picture, made for a white background.",
    )
    remove_logo = forms.BooleanField(label="Remove the logo", required=False)

    class Meta:
        labels = {"early_look_ups": "Early look-ups"}
        field_classes = {"widget_origins": LinesField}
        widgets = {
            "guidance": forms.Textarea({"rows": 4, "cols": 80}),
            "widget_origins": forms.Textarea({"rows": 3, "cols": 80}),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if isinstance(field := self.fields.get("context"), forms.MultipleChoiceField):
            field.choices = _context_choices(self.instance)
            field.error_messages["invalid_choice"] = dependents.NOT_CONTEXT.format(key="%(value)s")
        # A post that leaves one of these out keeps its value.
        for name in self.fields.keys() & {"unproven_fixes", "watch_hours", "help_centre"}:
            self.fields[name].required = not self.is_bound or name in self.data

    def clean_logo(self) -> bytes | None:
        upload = self.cleaned_data["logo"]
        return logos.redraw(upload) if upload else None


def _context_choices(product: Product) -> list[tuple[str, str]]:
    """The chosen tools come first, so that saving the page keeps their order."""
    tools = Tool.objects.for_product(product.pk or 0)
    usable = {tool.key for tool in tools.permitted(product.pk or 0).filter(enabled=True)}
    labels = {
        tool.key: f"{tool.key}: {tool.description}{'' if tool.key in usable else ' (off, or not permitted)'}"
        for tool in tools
        if not dependents.unmet_as_context(tool)
    }
    return [(key, labels[key]) for key in dict.fromkeys([*product.context, *labels]) if key in labels]


admin.site.unregister(Product)


@admin.register(Product)
class ProductAdmin(support_admin.ProductAdmin):
    """The set-up checklist opens this page with only its own question on it."""

    form = ProductForm
    readonly_fields = ["current_logo", "widget_secret_status", "widget_tag"]

    @admin.display(description="Logo")
    def current_logo(self, product: Product) -> str:
        return (product.pk and brand_logo(product)) or "There is none."

    @admin.display(description="State of the secret")
    def widget_secret_status(self, product: Product) -> str:
        if not product.widget_secret:
            return "There is none, so every visitor is a stranger."
        return secret_warning(product) or credentials.WIDGET.status(product.widget_secret)

    @admin.display(description="Script tag")
    def widget_tag(self, product: Product) -> str:
        if not product.widget_origins:
            return "It is shown here once a site is listed."
        tag = f'<script src="{settings.SITE_URL}/widget.js" data-product="{product.slug}" async></script>'
        return format_html("<code>{}</code>", tag)

    def get_fieldsets(self, request: HttpRequest, obj: Product | None = None) -> Any:
        if _is_from_the_checklist(request, obj):
            return [ENDINGS]
        return [*super().get_fieldsets(request, obj), ENDINGS, LOOK_UPS, HELP_CENTRE, WIDGET]

    def get_inlines(self, request: HttpRequest, obj: Product | None = None) -> Any:
        return [] if _is_from_the_checklist(request, obj) else self.inlines

    def get_prepopulated_fields(self, request: HttpRequest, obj: Product | None = None) -> Any:
        return {} if _is_from_the_checklist(request, obj) else self.prepopulated_fields

    def render_change_form(
        self, request: Any, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        if _is_from_the_checklist(request, kwargs.get("obj")):
            context |= dict.fromkeys(
                ["show_delete", "show_save_and_add_another", "show_save_and_continue"], False
            )
        return super().render_change_form(request, context, *args, **kwargs)

    def save_model(self, request: Any, obj: Product, form: ProductForm, change: bool) -> None:
        if _is_from_the_checklist(request, obj):  # Keeping the default changes no field, yet is a choice.
            obj._change_reason = checklist.ENDINGS_CHOSEN  # type: ignore[attr-defined]
        super().save_model(request, obj, form, change)
        if (png := form.cleaned_data.get("logo")) or form.cleaned_data.get("remove_logo"):
            logos.set_logo(product=obj, png=png, actor=request.user)

    def response_post_save_change(self, request: HttpRequest, obj: Product) -> HttpResponse:
        if _is_from_the_checklist(request, obj):
            return redirect(reverse("admin:index", query={"product": obj.pk}, fragment="set-up"))
        return super().response_post_save_change(request, obj)


def _is_from_the_checklist(request: HttpRequest, product: Product | None) -> bool:
    return bool(product and product.pk) and "endings" in request.GET
