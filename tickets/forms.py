from collections.abc import Callable
from itertools import groupby
from typing import Any

from django import forms
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from support import page_language
from support.errors import Refused
from support.models import Category, Product, SignedInRequest
from tickets import access, actions, unsent
from tickets.models import UNFINISHED, Channel, Ticket
from tickets.strangers.fields import ask_for_an_address
from tickets.unsent import PostedForm


class TicketForm(forms.Form):
    """Opens a ticket. The limits on its text are the action's."""

    product = forms.ModelChoiceField(
        Product.objects.all(), label=gettext_lazy("Product"), empty_label=gettext_lazy("Choose a product")
    )
    category = forms.ModelChoiceField(
        Category.objects.all(), required=False, label=gettext_lazy("Category (optional)")
    )
    subject = forms.CharField(label=gettext_lazy("Subject"))
    body = forms.CharField(
        required=False,  # a file may stand in for it
        label=gettext_lazy("What is happening?"),
        help_text=gettext_lazy("Say what you tried, and copy any error message. Leave out passwords."),
        widget=forms.Textarea({"rows": 7}),
    )

    def __init__(self, request: SignedInRequest, *, page: str = "", **initial: Any) -> None:
        """Pass the form's own `page` to show it unbound, in answer to another page's post."""
        self.request, self.unsent = request, unsent.for_page(request, page)
        super().__init__(None if page else request.POST or None, initial=initial | self.unsent.fields)
        self.status = 200
        products = access.visible_products(request.user)
        self.fields["product"].queryset = products  # type: ignore[attr-defined]
        self.products = list(products)
        if len(self.products) == 1:
            self.initial["product"] = self.products[0].pk
            self.fields["product"].widget = forms.HiddenInput()
        if categories := _categories_by_product(self.products):
            self.fields["category"].widget = forms.Select(choices=[("", _("Not sure")), *categories])
        else:
            del self.fields["category"]
        ask_for_an_address(self, request)

    @property
    def channel(self) -> Channel:
        return Channel.of(self.request)

    def open_ticket(self, action: Callable[..., Ticket] = actions.open_ticket) -> int | None:
        """Returns the ticket's id, or None if the form was not posted or was refused. It then shows why."""
        if not self.is_bound:
            return None
        posted = PostedForm(self.request)
        self.status = Refused.status
        if self.is_valid():
            fields = {"actor": self.request.user, "channel": self.channel, **self.cleaned_data}
            fields["language"] = page_language.hint(self.request)
            actions.prepare_to_open(fields["subject"], fields["body"])
            try:
                return posted.send(
                    lambda files: action(files=files, **fields),
                    to="new ticket",
                    unanswered=Ticket.objects.filter(status__in=UNFINISHED),
                )
            except Refused as refusal:
                self.add_error(None, str(refusal))
                self.status = refusal.status
        self.unsent = posted.keep()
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


def _categories_by_product(products: list[Product]) -> list[tuple[str, list[tuple[int, str]]]]:
    categories = Category.objects.filter(product__in=products)
    categories = categories.select_related("product").order_by("product__name", "product_id", "name")
    return [
        (product.name, [(category.pk, category.name) for category in group])
        for product, group in groupby(categories, lambda category: category.product)
    ]
