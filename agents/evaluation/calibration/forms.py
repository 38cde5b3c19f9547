from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from agents.evaluation.calibration.curve import USUAL_PRECISION
from agents.evaluation.calibration.evidence import Scope
from policies.models import ConfidencePolicy, Severity, Thresholds
from support.forms import LinesField
from support.models import User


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
        """None while a new policy has no product, or a category of another."""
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
        """What the field shows, whether it was posted or not."""
        try:
            return self.fields[name].clean(self[name].value())
        except ValidationError:
            return None


class WantedForm(forms.Form):
    """A question put to the evidence, so it is not stored and never stands in the way of saving."""

    wanted = forms.FloatField(
        label="Wanted precision, in percent",
        initial=round(100 * USUAL_PRECISION),
        min_value=50,
        max_value=99.5,
        help_text="Of the tickets on which the AI proceeds, how many it should have right.",
    )

    def precision(self) -> float:
        return self.cleaned_data["wanted"] / 100 if self.is_valid() else USUAL_PRECISION
