from typing import Any, cast

from django.contrib import admin, messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from knowledge.importing import actions, choices
from knowledge.importing.differences import shown_rows
from knowledge.importing.forms import UploadForm, with_choice
from knowledge.importing.preview import layouts_of
from knowledge.models import Import, ImportRow
from knowledge.readers import columns
from support.admin import ReadOnlyAdmin
from support.errors import Refused
from support.models import Product, SignedInRequest, User

ROWS_A_PAGE = 50
Outcome = ImportRow.Outcome
# Rows that deserve a second look, each also listed under its outcome.
FLAGGED = {
    "edited": Q(is_edited=True),
    "hidden": Q(is_hidden=True),
    "assumed": ~Q(match=""),
    "skipped": Q(is_skipped=True),
}
LISTS = {outcome: Q(outcome=outcome) for outcome in Outcome.values} | FLAGGED
TAKES_EFFECT = Q(is_skipped=False, outcome__in=[Outcome.ADDED, Outcome.CHANGED]) & (
    Q(has_updates=True) | Q(overwrites=True) | Q(publishes=True)
)


def upload(request: SignedInRequest) -> HttpResponse:
    products = Product.objects.values_list("pk", flat=True)[:2]
    initial = {"product": request.GET.get("product") or (products[0] if len(products) == 1 else None)}
    form = (
        UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm(initial=initial)
    )
    if form.is_valid():
        files = form.cleaned_data.pop("documents")
        job = actions.start(files=files, actor=request.user, **form.cleaned_data)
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
        return True  # Otherwise its product could not be deleted. Deleting an import keeps its articles.

    def warning(self, job: Import) -> str:
        """What confirming would do beyond the articles, which only the apps above this one know."""
        return ""

    def change_view(self, request: HttpRequest, object_id: str, *args: Any, **kwargs: Any) -> HttpResponse:
        job = get_object_or_404(Import, pk=object_id if object_id.isdecimal() else None)
        if request.method != "POST":
            warning = self.warning(job) if job.status == Import.Status.READY else ""
            return _page(request, "import", _preview(request, job) | {"warning": warning})
        try:
            _decide(request, job)
        except Refused as refusal:
            messages.error(request, str(refusal))
        else:
            if "choice" in request.POST:  # back to the same row of the same page
                row = request.POST.get("row", "")
                return redirect(request.get_full_path() + (f"#row-{row}" if row.isalnum() else ""))
        return redirect("admin:knowledge_import_change", job.pk)


def _decide(request: HttpRequest, job: Import) -> None:
    actor = cast(User, request.user)
    if "cancel" in request.POST:
        actions.cancel(job=job)
    elif (choice := request.POST.get("choice")) in choices.CHOICES:
        rows = job.rows.filter(name=request.POST["row"]) if "row" in request.POST else job.rows.all()
        version = job.version if request.POST.get("version") == str(job.version) else -1
        actions.choose(job=job, version=version, rows=rows, choice=choice, actor=actor)
    elif request.POST.get("version") != str(job.version):
        raise Refused(actions.STALE)
    elif "confirm" in request.POST:
        actions.confirm(job=job, version=job.version, actor=actor)
    else:
        layouts = with_choice(layouts_of(job), request.POST)
        actions.choose_columns(job=job, version=job.version, layouts=layouts, actor=actor)


def _preview(request: HttpRequest, job: Import) -> dict[str, Any]:
    counted = LISTS | {
        "adding": TAKES_EFFECT & LISTS[Outcome.ADDED],
        "changing": TAKES_EFFECT & LISTS[Outcome.CHANGED],
        "saved": TAKES_EFFECT & Q(is_pending=False),
        "recording": Q(is_pending=True, outcome=Outcome.UNCHANGED),
        "overwriting": TAKES_EFFECT & Q(overwrites=True),
        "publishing": TAKES_EFFECT & Q(publishes=True),
    }
    counts = job.rows.aggregate(**{name: Count("pk", filter=rows) for name, rows in counted.items()})
    outcomes = {outcome: counts[outcome] for outcome in Outcome.values}
    shown = request.GET.get("show", "")
    if shown not in LISTS:
        shown = next((outcome for outcome in outcomes if outcomes[outcome]), "")
    rows = job.rows.filter(LISTS[shown]) if shown and not job.is_working else job.rows.none()
    in_order = rows.order_by("-is_hidden", "-is_edited", "pk")
    page = Paginator(in_order, ROWS_A_PAGE).get_page(request.GET.get("page"))
    return {
        "title": f"Import into {job.product}",
        "job": job,
        "counts": counts | {"total": counts["adding"] + counts["changing"]},
        "outcomes": outcomes,
        "lists": outcomes | {name: counts[name] for name in FLAGGED if counts[name]},
        "shown": shown,
        "page": page,
        "rows": shown_rows(job, list(page)),
        "tables": sorted(layouts_of(job).items()),
        "uses": columns.LABELS,
    }


def _page(request: HttpRequest, name: str, context: dict[str, Any]) -> HttpResponse:
    context = admin.site.each_context(request) | {"opts": Import._meta} | context
    return render(request, f"admin/knowledge/{name}.html", context)
