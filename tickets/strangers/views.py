"""A stranger's own pages: the receipt of a ticket, and the two steps of confirming an address."""

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django.utils.translation import gettext_lazy as _

from support import page_language, visits
from support.errors import Refused
from support.models import SignedInRequest
from support.visits import Proof, Visit, open_to_widget, visit_of
from support.visits.middleware import HEADER
from tickets import access
from tickets.strangers import codes
from tickets.strangers.fields import address_field, latest_address


class AddressForm(forms.Form):
    email = address_field(help_text=_("We will email you a code."))


class CodeForm(forms.Form):
    code = forms.CharField(
        label=_("Code"),
        max_length=50,
        widget=forms.TextInput({"autocomplete": "one-time-code", "spellcheck": "false"}),
    )


def receipt(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    """Stands at the ticket's own address, so the same link opens the thread once they have confirmed."""
    found = next((each for each in access.receipts(request.user) if each["id"] == ticket_id), None)
    if found is None or request.method == "POST":
        raise Http404
    page_language.speak(request, found["language"])
    return render(request, "strangers/receipt.html", {"receipt": found})


@open_to_widget
@login_required
def ask_for_code(request: SignedInRequest) -> HttpResponse:
    visit, status = _visit(request), 200
    if not visit.user.is_stranger:
        return redirect(_next(request))
    form = AddressForm(request.POST or None, initial={"email": latest_address(request)})
    if form.is_bound:
        status = Refused.status
    if form.is_valid():
        try:
            codes.send_code(actor=visit.user, product=visit.product, **form.cleaned_data)
            return redirect(_step("portal:enter-code", request))
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
    context = {"form": form, "action": _step("portal:confirm-address", request)}
    return render(request, "strangers/address.html", context, status=status)


@open_to_widget
@login_required
def enter_code(request: SignedInRequest) -> HttpResponse:
    visit, form = _visit(request), CodeForm(request.POST or None)
    if not visit.user.is_stranger:
        return redirect(_next(request))
    if form.is_valid():
        try:
            customer = codes.confirm_address(actor=visit.user, **form.cleaned_data)
            proven = visits.start(
                user=customer, product=visit.product, proof=Proof.CODE, language=visit.language
            )
            return _go_on(request, proven)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    waiting, start_again = codes.waiting_code(visit.user), _step("portal:confirm-address", request)
    if not (waiting or form.is_bound):
        return redirect(start_again)
    context = {
        "form": form,
        "email": waiting and waiting.email,
        "action": _step("portal:enter-code", request),
        "start_again": start_again,
    }
    return render(request, "strangers/code.html", context, status=Refused.status if form.is_bound else 200)


def _go_on(request: SignedInRequest, visit: Visit) -> HttpResponse:
    """A browser would follow a redirect with the stranger's token, and never show its script the new one."""
    return HttpResponse(headers={HEADER: visit.token, "Widget-Location": _next(request)})


def _visit(request: SignedInRequest) -> Visit:
    if visit := visit_of(request):
        return visit
    raise Http404


def _next(request: SignedInRequest) -> str:
    """The page from which they came to confirm."""
    path = request.GET.get("next", "")
    is_ours = path.isascii() and path.isprintable() and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours and path.startswith("/") else reverse("portal:home")


def _step(name: str, request: SignedInRequest) -> str:
    return f"{reverse(name)}?{urlencode({'next': _next(request)})}"
