from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from simple_history.admin import SimpleHistoryAdmin

from agents.evaluation.calibration.curve import USUAL_PRECISION
from agents.evaluation.calibration.evidence import Scope, products_without_a_policy
from agents.evaluation.calibration.report import report
from policies.models import ConfidencePolicy, Severity, Thresholds
from support.forms import LinesField
from support.models import Product, User

THRESHOLDS = ["high", "low"]
LIMITS = ["max_questions", "person_problem_types", "person_severities"]
LISTS_ADD_UP = "The “always a person” lists of a category, its product and the system default all apply."


class ConfidencePolicyForm(forms.ModelForm[ConfidencePolicy]):
    person_severities = forms.MultipleChoiceField(
        label="Always a person for these severities",
        choices=Severity.choices,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    class Meta:
        field_classes = {"person_problem_types": LinesField}
        widgets = {name: forms.NumberInput({"min": 0, "max": 1, "step": 0.01}) for name in ("high", "low")}

    def is_valid(self) -> bool:
        """A preview shows the page again and stores nothing."""
        return super().is_valid() and "_preview" not in self.data

    def scope(self, viewer: User) -> Scope | None:
        """There is no scope while a new policy has no product, or has another product's category."""
        if self.instance.pk and "product" not in self.fields:
            return Scope(viewer=viewer)
        product, category = self._typed("product"), self._typed("category")
        if product is None or (category and category.product_id != product.pk):
            return None
        return Scope(product.pk, category.pk if category else None, viewer)

    def thresholds(self) -> Thresholds | None:
        high, low = self._typed("high"), self._typed("low")
        if high is None or low is None or not 0 <= low <= high <= 1:
            return None
        return Thresholds(high=high, low=low)

    def _typed(self, name: str) -> Any:
        """Returns the value that the field shows, posted or not, or None if it is invalid."""
        try:
            return self.fields[name].clean(self[name].value())
        except forms.ValidationError:
            return None


class WantedForm(forms.Form):
    """The wanted precision only steers the advice, so it is not stored and never blocks a save."""

    wanted = forms.FloatField(
        label="Wanted precision, in percent",
        initial=round(100 * USUAL_PRECISION),
        min_value=50,
        max_value=99.5,
        help_text="Of the tickets on which the AI proceeds, how many it should have right.",
    )

    def precision(self) -> float:
        return self.cleaned_data["wanted"] / 100 if self.is_valid() else USUAL_PRECISION


@admin.register(ConfidencePolicy)
class ConfidencePolicyAdmin(SimpleHistoryAdmin):
    form = ConfidencePolicyForm
    change_form_template = "admin/calibration/policy.html"
    change_list_template = "admin/calibration/policies.html"
    list_display = ["applies_to", "high", "low", "max_questions"]
    list_filter = ["product"]
    list_select_related = ["product", "category__product"]
    ordering = ["id"]

    def applies_to(self, policy: ConfidencePolicy) -> str:
        return str(policy)

    def get_fieldsets(self, request: HttpRequest, obj: ConfidencePolicy | None = None) -> Any:
        scope = [] if obj and obj.is_system_default else ["product", "category"]
        return [
            (None, {"fields": scope + THRESHOLDS}),
            ("When staff take over", {"fields": LIMITS, "description": LISTS_ADD_UP}),
        ]

    def has_delete_permission(self, request: HttpRequest, obj: ConfidencePolicy | None = None) -> bool:
        return not (obj and obj.is_system_default) and super().has_delete_permission(request, obj)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.product_view)
        return [path("product/<int:product_id>/", view, name="product_thresholds"), *super().get_urls()]

    def product_view(self, request: HttpRequest, product_id: int) -> HttpResponse:
        """Leads to a product's chart, whether or not it has a policy of its own yet."""
        product = get_object_or_404(Product, pk=product_id)
        if policy := product.policies.filter(category=None).first():
            return redirect("admin:policies_confidencepolicy_change", policy.pk)
        return redirect(reverse("admin:policies_confidencepolicy_add", query={"product": product.pk}))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        """A new policy starts with the default's numbers. The default's lists apply without a copy."""
        default = ConfidencePolicy.ruling(product_id=None, category_id=None)
        numbers = forms.model_to_dict(default, [*THRESHOLDS, "max_questions"])
        return numbers | super().get_changeform_initial_data(request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"followers": products_without_a_policy()})

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "_use" in request.POST:
            posted = request.POST.copy()
            posted["high"], posted["_continue"] = request.POST["_use"], ""
            request.POST = posted  # type: ignore[assignment]
        return super().changeform_view(request, *args, **kwargs)

    def response_add(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return _keeping_wanted(request, super().response_add(request, *args, **kwargs))

    def response_change(self, request: HttpRequest, obj: ConfidencePolicy) -> HttpResponse:
        return _keeping_wanted(request, super().response_change(request, obj))

    def render_change_form(
        self, request: Any, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        form: ConfidencePolicyForm = context["adminform"].form
        asked = request.POST or request.GET
        wanted = context["wanted_form"] = WantedForm(asked if "wanted" in asked else None)
        if scope := form.scope(request.user):
            saved = ConfidencePolicy.ruling(product_id=scope.product_id, category_id=scope.category_id)
            context["report"] = report(
                scope, saved=saved.thresholds, typed=form.thresholds(), wanted=wanted.precision()
            )
            context["followers"] = [] if scope.product_id else products_without_a_policy()
            context["products"] = context["followers"] or Product.objects.filter(pk=scope.product_id or 0)
        return super().render_change_form(request, context, *args, **kwargs)


def _keeping_wanted(request: HttpRequest, response: HttpResponse) -> HttpResponse:
    """Keeps the wanted precision after a save, so that the page makes the same recommendation again."""
    wanted = WantedForm(request.POST)
    if "_continue" in request.POST and "Location" in response and wanted.is_valid():
        joint = "&" if "?" in response["Location"] else "?"
        response["Location"] += f"{joint}wanted={wanted.cleaned_data['wanted']:g}"
    return response
