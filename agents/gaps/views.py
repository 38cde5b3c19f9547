from datetime import timedelta

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils import timezone

from agents.authoring import actions
from agents.gaps import finding
from support.errors import Refused
from support.models import Product, SignedInRequest
from tickets import access
from tickets.pages import posted_number

GAPS_A_PAGE = 25
USUAL_DAYS = 30


class GapsForm(forms.Form):
    product = forms.ModelChoiceField(Product.objects.all(), required=False, empty_label="All products")
    days = forms.TypedChoiceField(
        label="Period",
        choices=[(days, f"Last {days} days") for days in (7, USUAL_DAYS, 90, 365)],
        coerce=int,
    )


def gaps(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        return _draft_article(request)
    form = GapsForm({"days": USUAL_DAYS} | request.GET.dict())
    context = admin.site.each_context(request) | {"title": "Knowledge gaps", "form": form}
    if form.is_valid():
        since = timezone.now() - timedelta(days=form.cleaned_data["days"])
        survey = finding.survey(product=form.cleaned_data["product"], since=since)
        page = Paginator(survey.gaps, GAPS_A_PAGE).get_page(request.GET.get("page"))
        context |= {"survey": survey, "page": page}
    return render(request, "admin/gaps/page.html", context, status=400 if form.errors else 200)


def _draft_article(request: SignedInRequest) -> HttpResponse:
    try:
        ticket = access.get_ticket(request.user, posted_number(request.POST.get("ticket", "")))
        asked = actions.request_article(ticket=ticket, actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
    else:
        if asked.article:
            messages.success(request, f"#{ticket.pk} already has an article: {asked.article}")
        else:
            messages.success(request, f"The AI is drafting an article from #{ticket.pk}. Reload to see it.")
    return redirect(request.get_full_path())
