import json
from pathlib import Path
from typing import Any

from django.contrib import admin, messages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db.models import QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.text import Truncator

from agents.admin.checklist import pages_of
from agents.admin.playground.forms import SavedCaseForm, UploadForm, chosen_product, refusals_on
from agents.evaluation.cases import CASES_FILE, read_cases
from agents.evaluation.playground import actions
from agents.models import SavedCase
from support.admin import FixedProduct
from support.errors import Refused
from support.file_errors import ErrorReport
from support.models import Product, SignedInRequest


class BrokenFilter(admin.SimpleListFilter):
    title = "state"
    parameter_name = "broken"

    def lookups(self, request: HttpRequest, model_admin: object) -> list[tuple[str, str]]:
        return [("yes", "Broken"), ("no", "Usable")]

    def queryset(self, request: HttpRequest, cases: QuerySet[Any]) -> QuerySet[Any]:
        return cases.filter(is_broken=self.value() == "yes") if self.value() else cases


@admin.register(SavedCase)
class SavedCaseAdmin(FixedProduct, admin.ModelAdmin[SavedCase]):
    actions = ["download"]
    change_list_template = "admin/playground/cases.html"
    form = SavedCaseForm
    list_display = ["opening", "right_article", "product", "category__name"]
    list_filter = ["product", BrokenFilter]
    list_select_related = ["product", "category"]
    ordering = ["-id"]
    search_fields = ["text", "expected", "article__key"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[SavedCase]:
        return SavedCase.objects.with_is_broken()

    def get_urls(self) -> list[URLPattern]:
        upload = path("upload/", self.admin_site.admin_view(self.upload), name="upload_cases")
        return [upload, *super().get_urls()]

    def save_model(  # type: ignore[override]
        self, request: SignedInRequest, obj: SavedCase, form: ModelForm[SavedCase], change: bool
    ) -> None:
        actions.save_case(actor=request.user, case=obj)

    @admin.display(description="text")
    def opening(self, case: SavedCase) -> str:
        return Truncator(case.text).chars(100)

    @admin.display(ordering="right_key")
    def right_article(self, case: Any) -> str:
        return f"{case.right_key} (broken)" if case.is_broken else case.right_key or "(none)"

    @admin.action(description=f"Download as {CASES_FILE}")
    def download(self, request: HttpRequest, cases: QuerySet[Any]) -> HttpResponse:
        rows = ({"text": case.text, "expected": case.right_key or None} for case in cases.order_by("id"))
        return HttpResponse(
            "".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows),
            content_type="application/jsonl; charset=utf-8",
            headers={"Content-Disposition": f'attachment; filename="{CASES_FILE}"'},
        )

    def upload(self, request: SignedInRequest) -> HttpResponse:
        if request.method == "POST":
            form = UploadForm(request.POST, request.FILES)
        else:
            form = UploadForm(initial={"product": chosen_product(request)})
        if form.is_valid():
            product = form.cleaned_data["product"]
            with refusals_on(form):
                _add_from(form.cleaned_data["documents"], product, request)
                return redirect(pages_of(product)["Saved cases"])
        context = self.admin_site.each_context(request) | {"title": "Upload cases", "form": form}
        return render(request, "admin/playground/upload.html", context, status=400 if form.errors else 200)


def _add_from(file: TemporaryUploadedFile, product: Product, request: SignedInRequest) -> None:
    spooled, name, report = file.temporary_file_path(), file.name or CASES_FILE, ErrorReport()
    try:
        cases = read_cases(Path(spooled), product, report, unusable="are left out")
    except Refused as refusal:
        raise Refused(str(refusal).replace(spooled, name)) from refusal
    added, changed = actions.add_cases(actor=request.user, product=product, cases=cases)
    same = len(cases) - added - changed
    messages.success(request, f"Cases: {added:,} added, {changed:,} changed, {same:,} already there.")
    for warning in report.warnings[:5]:
        messages.warning(request, warning.replace(spooled, name))
