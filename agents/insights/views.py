from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import admin
from django.db import connection, transaction
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from agents.insights import answers, assistance, costs, runbooks
from agents.insights.outcomes import count_outcomes
from agents.insights.problems import count_problems
from agents.insights.scope import Scope, ScopeForm, first_of
from support.models import SignedInRequest

PERIODS = [7, 30, 90, 365]


def insights(request: SignedInRequest) -> HttpResponse:
    form = ScopeForm(request.GET)
    context = admin.site.each_context(request) | {"title": "Insights", "form": form}
    if not form.is_valid():
        return render(request, "admin/insights/page.html", context, status=400)
    scope = Scope(request.user, **form.cleaned_data)
    context |= {"form": ScopeForm(initial=form.cleaned_data), "scope": scope, **_figures(scope)}
    context["periods"] = [_period(days, scope) for days in PERIODS]
    return render(request, "admin/insights/page.html", context)


@contextmanager
def _without_jit() -> Iterator[None]:
    """PostgreSQL would spend several times as long compiling these queries as running them."""
    if connection.vendor != "postgresql":
        yield
        return
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL jit = off")
        yield


@_without_jit()
def _figures(scope: Scope) -> dict[str, Any]:
    outcomes, waits = count_outcomes(scope), answers.first_answers(scope)
    funnels, more_funnels = runbooks.funnels(scope)
    return {
        "outcomes": outcomes,
        "problems": count_problems(scope),
        "waits": waits,
        "unanswered": outcomes.overall.total - sum(wait.tickets for wait in waits),
        "bill": costs.ticket_bill(scope),
        "dismissed_bill": costs.dismissed_bill(scope),
        "funnels": funnels,
        "more_funnels": more_funnels,
        "drafts": assistance.drafts(scope),
        "questions": assistance.questions(scope),
        "chats": assistance.chats(scope),
        "ask_bill": costs.ask_bill(scope),
    }


def _period(days: int, scope: Scope) -> dict[str, Any]:
    today = timezone.localdate()
    since = first_of(days, until=today)
    is_shown = (scope.since, scope.until) == (since, today)
    return {"days": days, "since": since.isoformat(), "is_shown": is_shown}
