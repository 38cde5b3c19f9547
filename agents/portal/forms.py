"""The forms of Ask and of a chat's draft. The actions check the length of their text."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from agents.models import Chat
from support.models import Product, User
from tickets.access import visible_products
from tickets.models import UnsentForm


class AskForm(forms.Form):
    product = forms.ModelChoiceField(
        Product.objects.all(),
        empty_label=gettext_lazy("Choose a product"),
        widget=forms.Select({"aria-label": gettext_lazy("Product")}),
        error_messages={"required": gettext_lazy("Choose the product that your question is about.")},
    )
    question = forms.CharField(
        widget=forms.Textarea(
            {
                "aria-label": gettext_lazy("Your question"),
                "placeholder": gettext_lazy("Ask a question, or say what is wrong…"),
                "dir": "auto",
            }
        ),
        error_messages={"required": gettext_lazy("The question is empty.")},
    )

    def __init__(self, *args: Any, user: User, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        products = visible_products(user)
        self.fields["product"].queryset = products  # type: ignore[attr-defined]
        self.products = list(products[:2])
        if len(self.products) == 1:
            self.initial["product"] = self.products[0].pk
            self.fields["product"].widget = forms.HiddenInput()


class DraftForm(forms.Form):
    subject = forms.CharField(label=gettext_lazy("Subject"), widget=forms.TextInput({"dir": "auto"}))
    category = forms.ChoiceField(required=False, label=gettext_lazy("Category (optional)"))
    body = forms.CharField(
        label=gettext_lazy("What is happening?"), widget=forms.Textarea({"rows": 5, "dir": "auto"})
    )

    def __init__(self, posted: Mapping[str, Any] | None = None, *, chat: Chat, unsent: UnsentForm) -> None:
        super().__init__(posted, initial=(chat.draft or {}) | unsent.fields)
        self.unsent = unsent
        choices = [(category.name, category.name) for category in chat.product.categories.all()]
        self.fields["category"].choices = [("", _("Not sure")), *choices]  # type: ignore[attr-defined]
        if not choices:
            del self.fields["category"]
