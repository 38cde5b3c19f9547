from typing import Any

from django.conf import settings
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from agents.admin.playground.forms import ProductForm, chosen_product
from agents.evaluation.playground import actions, scores
from agents.models import CaseRun
from policies.models import ModelSettings
from support.errors import Refused
from support.models import Product, SignedInRequest

MOST_CALLS_A_CASE = 3  # The model is asked again after its search, and for a repair.


class RunAdmin(admin.ModelAdmin[Any]):
    """A run is started on its add page, and followed on its change page."""

    list_filter = ["product"]
    list_select_related = ["product"]
    ordering = ["-id"]

    def has_change_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return False

    def state(self, run: Any) -> str:
        if run.ended_at is None:
            return "Running"
        return "Stopped" if run.stopped_because else "Finished"

    def _page(self, request: HttpRequest, name: str, title: str, context: dict[str, Any]) -> HttpResponse:
        context = self.admin_site.each_context(request) | context | {"title": title}
        return render(request, f"admin/playground/{name}.html", context)


@admin.register(CaseRun)
class CaseRunAdmin(RunAdmin):
    change_list_template = "admin/playground/runs.html"
    list_display = ["__str__", "product", "state", "cases_done", "model_calls", "tokens", "started_at"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[CaseRun]:
        done = Count("results", filter=~Q(results__decision=""))
        return super().get_queryset(request).annotate(total=Count("results"), done=done)

    def cases_done(self, run: Any) -> str:
        return f"{run.done:,} of {run.total:,}"

    def add_view(self, request: SignedInRequest, *args: Any, **kwargs: Any) -> HttpResponse:  # type: ignore[override]
        """Says what a run will cost, and then starts it."""
        product, error = chosen_product(request), ""
        try:
            if product and request.method == "POST":
                run = actions.start_run(actor=request.user, product=product)
                return redirect("admin:agents_caserun_change", run.pk)
            if product:
                actions.require_runnable(product)
        except Refused as refusal:
            error = str(refusal)
        context = {"form": ProductForm(initial={"product": product}), "product": product, "error": error}
        page = self._page(request, "start", "Run saved cases", context | (_cost(product) if product else {}))
        page.status_code = 409 if request.method == "POST" else 200
        return page

    def change_view(  # type: ignore[override]
        self, request: SignedInRequest, object_id: str, *args: Any, **kwargs: Any
    ) -> HttpResponse:
        run = self.get_object(request, object_id)
        if run is None:
            raise Http404
        if request.method == "POST":
            actions.stop_run(actor=request.user, run=run)
            messages.success(request, "No more cases will start.")
            return redirect(request.path)
        context: dict[str, Any] = {"run": run, "comparison": run.ended_at and scores.compare(run)}
        context["broken"] = run.product.saved_cases.broken()
        return self._page(request, "run", f"{run} of {run.product}", context)


def _cost(product: Product) -> dict[str, Any]:
    count = product.saved_cases.usable().count()
    last = scores.finished_runs(product.pk).filter(tokens__gt=0).last()
    return {
        "count": count,
        "broken": product.saved_cases.broken(),
        "most_calls": count * MOST_CALLS_A_CASE,
        "model": ModelSettings.current().model if settings.REASONER == "claude" else "",
        "tokens": last and round(last.tokens / max(last.results.count(), 1) * count),
        "running": product.case_runs.filter(ended_at=None).first(),
    }
