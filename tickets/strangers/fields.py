"""What a ticket's form asks of a stranger. The fields are named as `open_ticket` takes them."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from support.models import SignedInRequest
from tickets import access
from tickets.models import HandoffReason


def address_field(**options: Any) -> forms.EmailField:
    widget = forms.EmailInput({"autocomplete": "email"})
    return forms.EmailField(label=_("Your email address"), max_length=254, widget=widget, **options)


def ask_for_an_address(form: forms.Form, request: SignedInRequest) -> None:
    """Leaves a customer's form as it is. A stranger never sees the ticket, so asks for a person here."""
    if not request.user.is_stranger:
        return
    form.fields["email"] = address_field(
        help_text=_("We will answer there."), initial=lambda: latest_address(request)
    )
    form.fields["for_staff"] = forms.TypedChoiceField(
        label=_("Who should answer?"),
        choices=[
            ("", _("Whoever is quickest, AI or person")),
            (HandoffReason.HUMAN_REQUESTED, _("A person")),
        ],
        coerce=HandoffReason,
        empty_value=None,
        required=False,
    )
    if "person" in request.GET:
        form.initial = {**form.initial, "for_staff": HandoffReason.HUMAN_REQUESTED}


def latest_address(request: SignedInRequest) -> str:
    """A stranger is asked for their address only once."""
    return next((each["email"] for each in access.receipts(request.user)), "")
