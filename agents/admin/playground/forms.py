from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.http import HttpRequest

from agents.evaluation.cases import require_article
from agents.evaluation.playground import actions
from agents.models import SavedCase
from support.errors import Refused
from support.models import Category, Product


@contextmanager
def refusals_on(form: forms.BaseForm, field: str | None = None) -> Iterator[None]:
    """Shows a refusal in the form, which keeps what was typed."""
    try:
        yield
    except Refused as refusal:
        form.add_error(field, str(refusal).split("\n"))


def chosen_product(request: HttpRequest) -> Product | None:
    """Returns the product that the address names, or else the only one that exists."""
    form = ProductForm(request.GET)
    if form.is_valid():
        return form.cleaned_data["product"]
    return Product.objects.first() if Product.objects.count() == 1 else None


class ProductForm(forms.Form):
    product = forms.ModelChoiceField(Product.objects.all())


class TrialForm(ProductForm):
    category = forms.ModelChoiceField(
        Category.objects.select_related("product"), required=False, empty_label="None"
    )
    text = forms.CharField(
        label="What the customer writes",
        widget=forms.Textarea(attrs={"rows": 5, "dir": "auto"}),
        help_text="The first line is the subject. Secrets and email addresses are redacted.",
    )
    signed_in = forms.BooleanField(label="The customer is signed in", required=False, initial=True)


class UploadForm(ProductForm):
    documents = forms.FileField(label="File", widget=forms.FileInput(attrs={"accept": ".jsonl"}))


class RightArticleForm(forms.Form):
    """The admin picks one of the articles that were found, or none, or types another's key."""

    expected = forms.CharField(required=False)
    other = forms.CharField(label="Or another article's key", required=False)

    def clean(self) -> dict[str, Any]:
        other = self.cleaned_data.get("other")
        if not (other or "expected" in self.data):
            raise forms.ValidationError("Choose the right article, or say that none answers it.")
        return {"expected": other or self.cleaned_data.get("expected", "")}


class SavedCaseForm(forms.ModelForm[SavedCase]):
    class Meta:
        model = SavedCase
        fields = ["product", "category", "text", "expected"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if hasattr(self.instance, "right_key"):  # A case that is being added has none.
            self.initial["expected"] = self.instance.right_key

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if self.errors:
            return data
        product = data.get("product") or self.instance.product
        with refusals_on(self, "text"):
            data["text"] = actions.clean(data["text"])
        with refusals_on(self, "category"):
            actions.require_category(product, data["category"])
        with refusals_on(self, "expected"):
            require_article(data["expected"], set(product.articles.values_list("key", flat=True)))
        return data
