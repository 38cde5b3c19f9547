from itertools import groupby
from typing import Any

from django import forms

from support.errors import Refused
from support.models import Category, Product, User
from tickets import actions
from tickets.attachments.storing import Files
from tickets.models import Channel, Ticket


class TicketForm(forms.Form):
    """Opens a ticket. The limits on its text are the action's."""

    channel = Channel.PORTAL

    product = forms.ModelChoiceField(Product.objects.all(), empty_label="Choose a product")
    category = forms.ModelChoiceField(Category.objects.all(), required=False, label="Category (optional)")
    subject = forms.CharField()
    body = forms.CharField(
        required=False,  # a file may stand in for it
        label="What is happening?",
        help_text="Say what you tried, and copy any error message. Leave out passwords.",
        widget=forms.Textarea({"rows": 7}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.status = 200
        self.products = list(Product.objects.all())
        if len(self.products) == 1:
            self.initial["product"] = self.products[0].pk
            self.fields["product"].widget = forms.HiddenInput()
        if categories := _categories_by_product():
            self.fields["category"].widget = forms.Select(choices=[("", "Not sure"), *categories])
        else:
            del self.fields["category"]

    def open_ticket(self, actor: User, files: Files) -> Ticket | None:
        """None if the form is unsent or was refused; it then shows why."""
        if self.is_valid():
            try:
                return actions.open_ticket(
                    actor=actor, channel=self.channel, files=files, **self.cleaned_data
                )
            except Refused as refusal:
                self.add_error(None, str(refusal))
                self.status = refusal.status
        elif self.is_bound:
            self.status = Refused.status
        return None


class CallerTicketForm(TicketForm):
    channel = Channel.DESK
    field_order = ["caller_email"]

    caller_email = forms.EmailField(
        label="Caller's email", max_length=254, help_text="Replies are mailed to this address."
    )
    body = forms.CharField(
        required=False,
        label="What did they say?",
        help_text="The caller can read this in the portal.",
        widget=forms.Textarea({"rows": 7}),
    )


def _categories_by_product() -> list[tuple[str, list[tuple[int, str]]]]:
    categories = Category.objects.select_related("product").order_by("product__name", "product_id", "name")
    return [
        (product.name, [(category.pk, category.name) for category in group])
        for product, group in groupby(categories, lambda category: category.product)
    ]
