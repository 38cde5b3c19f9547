from typing import Any, cast

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from knowledge.importing import actions
from knowledge.importing.forms import Table, UploadForm, with_choice
from knowledge.importing.preview import layouts_of
from knowledge.models import Import, ImportRow
from knowledge.readers import columns
from support.admin import ReadOnlyAdmin
from support.errors import Refused
from support.models import Product, SignedInRequest, User

ROWS_A_PAGE = 50


def upload(request: SignedInRequest) -> HttpResponse:
    products = Product.objects.values_list("pk", flat=True)[:2]
    initial = {"product": request.GET.get("product") or (products[0] if len(products) == 1 else None)}
    form = (
        UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm(initial=initial)
    )
    if form.is_valid():
        given = form.cleaned_data
        job = actions.start(
            product=given["product"],
            files=given["documents"],
            audience=given["audience"],
            status=given["status"],
            actor=request.user,
        )
        return redirect("admin:knowledge_import_change", job.pk)
    context = {"title": "Import articles", "form": form, "has_products": bool(products)}
    return _page(request, "upload", context)


@admin.register(Import)
class ImportAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "product", "status", "actor", "created_at"]
    list_filter = ["product", "status"]
    list_select_related = ["product", "actor"]
    change_list_template = "admin/knowledge/list_with_import.html"

    def has_delete_permission(self, request: HttpRequest, obj: object = None) -> bool:
        return True  # or its product could not be deleted; the articles stay

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job = get_object_or_404(Import, pk=object_id if object_id.isdecimal() else None)
        if request.method != "POST":
            return _page(request, "import", _preview(request, job))
        try:
            _decide(request, job)
        except Refused as refusal:
            messages.error(request, str(refusal))
        return redirect("admin:knowledge_import_change", job.pk)


def _decide(request: HttpRequest, job: Import) -> None:
    actor = cast(User, request.user)
    if "cancel" in request.POST:
        actions.cancel(job=job)
    elif request.POST.get("version") != str(job.version):
        raise Refused(actions.STALE)
    elif "confirm" in request.POST:
        actions.confirm(job=job, version=job.version, actor=actor)
    else:
        layouts = with_choice(layouts_of(job), request.POST)
        actions.choose_columns(job=job, version=job.version, layouts=layouts, actor=actor)


def _preview(request: HttpRequest, job: Import) -> dict[str, Any]:
    counts = job.rows.aggregate(
        pending=Count("pk", filter=Q(is_pending=True)),
        publishing=Count("pk", filter=Q(publishes=True)),
        **{outcome: Count("pk", filter=Q(outcome=outcome)) for outcome in ImportRow.Outcome.values},
    )
    outcomes = {outcome: counts[outcome] for outcome in ImportRow.Outcome.values}
    shown = request.GET.get("show", "")
    if shown not in outcomes:
        shown = next((outcome for outcome in outcomes if outcomes[outcome]), "")
    rows = job.rows.filter(outcome=shown).defer("fields").order_by("-publishes", "pk")
    total = counts["added"] + counts["changed"]
    return {
        "title": f"Import into {job.product}",
        "job": job,
        "counts": counts | {"total": total, "saved": total - counts["pending"]},
        "outcomes": outcomes,
        "shown": shown,
        "page": Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page")),
        "tables": [Table(label, layout) for label, layout in sorted(layouts_of(job).items())],
        "uses": columns.LABELS,
    }


def _page(request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
    context = admin.site.each_context(request) | {"opts": Import._meta} | context
    return render(request, f"admin/knowledge/{name}.html", context)
