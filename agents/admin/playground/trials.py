"""The playground's page: a form for a made-up ticket, and what the AI would do with it."""

from typing import Any

from django.contrib import admin, messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents.admin.playground.forms import RightArticleForm, TrialForm, chosen_product, refusals_on
from agents.evaluation.playground import actions
from agents.models import SavedCase, Trial
from support.models import Product, SignedInRequest


def playground(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return _page(request, TrialForm(initial={"product": chosen_product(request)}))
    form = TrialForm(request.POST)
    if form.is_valid():
        with refusals_on(form):
            return redirect("trial", actions.try_ticket(actor=request.user, **form.cleaned_data).pk)
    return _page(request, form)


def with_a_case(request: SignedInRequest, case_id: int) -> HttpResponse:
    return _page(request, _filled_from(get_object_or_404(SavedCase, pk=case_id)))


def trial(request: SignedInRequest, trial_id: int) -> HttpResponse:
    typed = Trial.objects.filter(run=None).exclude(text="").select_related("session", "product", "category")
    found = get_object_or_404(typed, session__id=trial_id)
    if "poll" in request.GET and found.session.is_active:
        return HttpResponse(status=204)
    saving = RightArticleForm(request.POST if request.method == "POST" else None)
    if saving.is_valid():
        with refusals_on(saving):
            case = actions.save_as_case(actor=request.user, trial=found, **saving.cleaned_data)
            count = found.product.saved_cases.count()
            messages.success(request, f"Saved as case {case.pk}. {found.product} now has {count:,}.")
            return redirect(request.path)
    form = _filled_from(found, signed_in=found.signed_in)
    calls = list(found.session.model_calls.all())
    tokens = sum(call.budget_tokens for call in calls)
    return _page(request, form, trial=found, found=found.findings, saving=saving, calls=calls, tokens=tokens)


def _filled_from(source: SavedCase | Trial, *, signed_in: bool = True) -> TrialForm:
    initial = {"product": source.product_id, "category": source.category_id, "text": source.text}
    return TrialForm(initial=initial | {"signed_in": signed_in})


def _page(request: SignedInRequest, form: TrialForm, **context: Any) -> HttpResponse:
    is_refused = form.errors or ("saving" in context and context["saving"].errors)
    context |= {"title": "Playground", "form": form, "has_products": Product.objects.exists()}
    context |= admin.site.each_context(request)
    return render(request, "admin/playground/page.html", context, status=400 if is_refused else 200)
