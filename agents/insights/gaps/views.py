from datetime import timedelta

from django import forms
from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils import timezone

from agents.authoring.actions import request_article
from agents.insights.gaps import actions, report
from support.models import Product, SignedInRequest
from tickets import access
from tickets.pages import posted_number, showing_refusals

GAPS_A_PAGE = 25
USUAL_DAYS = 30


class GapsForm(forms.Form):
    product = forms.ModelChoiceField(Product.objects.all(), required=False, empty_label="All products")
    days = forms.TypedChoiceField(
        label="Period", choices=[(days, f"Last {days} days") for days in (7, USUAL_DAYS, 90, 365)], coerce=int
    )
    state = forms.ChoiceField(choices=report.State.choices)


def gaps(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            if "dismiss" in request.POST or "restore" in request.POST:
                _set_dismissed(request)
            else:
                _draft_article(request)
        return redirect(request.get_full_path())
    form = GapsForm({"days": USUAL_DAYS, "state": report.State.OPEN} | request.GET.dict())
    context = admin.site.each_context(request) | {"title": "Knowledge gaps", "form": form}
    if form.is_valid():
        chosen = form.cleaned_data
        since = timezone.now() - timedelta(days=chosen["days"])
        survey = report.survey(request.user, product=chosen["product"], since=since, state=chosen["state"])
        page = Paginator(survey.gaps, GAPS_A_PAGE).get_page(request.GET.get("page"))
        context |= {"survey": survey, "page": page, "state": chosen["state"]}
    return render(request, "admin/gaps/page.html", context, status=400 if form.errors else 200)


def _set_dismissed(request: SignedInRequest) -> None:
    dismissed = "dismiss" in request.POST
    seen, _, tickets = request.POST["dismiss" if dismissed else "restore"].partition(":")
    ids = [posted_number(each) for each in tickets.split(",", report.MOST_TICKETS - 1)]
    count = actions.set_dismissed(
        ticket_ids=ids, dismissed=dismissed, actor=request.user, seen=posted_number(seen)
    )
    if count:
        verb = "Dismissed" if dismissed else "Restored"
        messages.success(request, f"{verb} {count} ticket{pluralize(count)}.")
    else:
        messages.info(request, "That gap has changed since you opened this page, so nothing more was done.")


def _draft_article(request: SignedInRequest) -> None:
    ticket = access.get_ticket(request.user, posted_number(request.POST.get("ticket", "")))
    asked = request_article(ticket=ticket, actor=request.user)
    if asked.article:
        messages.success(request, f"#{ticket.pk} already has an article: {asked.article}")
    else:
        messages.success(request, f"The AI is drafting an article from #{ticket.pk}. Reload to see it.")
