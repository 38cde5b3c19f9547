import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from runbooks.actions import save_runbook, set_enabled
from runbooks.catalogue import Catalogue, tools_by_key
from runbooks.editor.cards import KIND_NAMES, Card, card_for
from runbooks.editor.diagram import Diagram
from runbooks.editor.form import RunbookForm
from runbooks.models import Runbook, Version
from runbooks.validation import MOST_STEPS
from runbooks.validation.warnings import all_warnings, warnings_about
from support.admin import FixedProduct, KeptForTickets, NoRevert
from support.models import SignedInRequest

DRAFTS_KEPT_FOR = timedelta(days=14)  # in static/runbook-drafts.js too
MOST_WARNINGS = 10


@admin.register(Runbook)
class RunbookAdmin(FixedProduct, NoRevert, KeptForTickets):
    instead_of_deleting = (
        "A runbook stays while another calls it, and once it has been walked. "
        "Disable it instead: untick “Enabled”, and no new walk starts."
    )
    form = RunbookForm
    fields = ["product", "key", "title", "enabled"]
    list_display = ["title", "key", "product", "enabled", "version"]
    list_filter = ["product", "enabled"]
    list_select_related = ["product"]
    search_fields = ["key", "title"]
    ordering = ["product", "key"]
    actions = ["enable", "disable"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Runbook]:
        return super().get_queryset(request).annotate(version=Max("versions__number"))

    @admin.display(ordering="version")
    def version(self, runbook: Any) -> int:
        return runbook.version

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        # Deleting one at a time can say why a walked runbook stays.
        return {name: each for name, each in super().get_actions(request).items() if name in self.actions}

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.version_view)
        own = path("<int:runbook_id>/versions/<int:number>/", view, name="runbooks_runbook_version")
        return [own, *super().get_urls()]

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """Tells static/runbook-drafts.js when the copy that it keeps in the browser has been saved."""
        response = super().changeform_view(request, *args, **kwargs)
        draft = request.POST.get("draft", "")
        if response.status_code == 302 and re.fullmatch("[0-9]{1,20}", draft):
            response.set_cookie(f"saved_draft_{draft}", "1", max_age=DRAFTS_KEPT_FOR, samesite="Lax")
        return response

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], **options: Any
    ) -> HttpResponse:
        context |= {"blank_card": Card(), "most_steps": MOST_STEPS, "kinds": KIND_NAMES}
        if runbook := options.get("obj"):
            form = context["adminform"].form
            entry = form.catalogue.find(form.stored_key)
            context["warnings"] = warnings_about(entry, form.catalogue) if entry else []
            context["callers"] = [caller.key for caller in form.catalogue.callers_of(form.stored_key)]
            context["versions"] = runbook.versions.defer("steps").select_related("author").reverse()
            context["lacks_article"] = not runbook.product.articles.filter(
                problem_type__iexact=form.stored_key,
                status="validated",
                audience="public",
            ).exists()
        return super().render_change_form(request, context, **options)

    def save_model(self, request: SignedInRequest, obj: Runbook, form: RunbookForm, change: bool) -> None:
        with _warning_of_effects(request, [obj]):
            obj.pk = save_runbook(
                product=obj.product,
                key=obj.key,
                former_key=form.stored_key,
                title=obj.title,
                steps=form.valid_steps,
                enabled=obj.enabled,
                actor=request.user,
            ).pk

    def get_deleted_objects(self, objs: Iterable[Runbook], request: HttpRequest) -> Any:
        deleted, counts, permissions, protected = super().get_deleted_objects(objs, request)
        for runbook in objs:
            runbook.product.lock()
            callers = Catalogue.of(runbook.product_id).callers_of(runbook.key)
            protected[:0] = [f"The runbook “{caller.key}” calls it." for caller in callers]
        return deleted, counts, permissions, protected

    def delete_model(self, request: HttpRequest, obj: Runbook) -> None:
        with _warning_of_effects(request, [obj]):
            super().delete_model(request, obj)

    def version_view(self, request: HttpRequest, runbook_id: int, number: int) -> HttpResponse:
        version = get_object_or_404(Version, runbook=runbook_id, number=number)
        tools = tools_by_key(version.runbook.product_id)
        context = self.admin_site.each_context(request) | {
            "opts": self.opts,
            "title": f"{version.runbook}: version {number}",
            "version": version,
            "cards": [card_for(step, tools) for step in version.flow.steps],
            "diagram": Diagram(version.flow),
        }
        return TemplateResponse(request, "admin/runbooks/version.html", context)

    @admin.action(description="Enable selected runbooks")
    def enable(self, request: SignedInRequest, runbooks: QuerySet[Runbook]) -> None:
        self._switch(request, runbooks, enabled=True)

    @admin.action(description="Disable selected runbooks")
    def disable(self, request: SignedInRequest, runbooks: QuerySet[Runbook]) -> None:
        self._switch(request, runbooks, enabled=False)

    def _switch(self, request: SignedInRequest, runbooks: QuerySet[Runbook], *, enabled: bool) -> None:
        with _warning_of_effects(request, runbooks):
            for runbook in runbooks:
                set_enabled(runbook=runbook, enabled=enabled, actor=request.user)
        messages.success(request, f"{'Enabled' if enabled else 'Disabled'}: {', '.join(map(str, runbooks))}.")


@contextmanager
def _warning_of_effects(request: HttpRequest, runbooks: Iterable[Runbook]) -> Iterator[None]:
    """Says what a change to these runbooks has newly broken, in them or in the product's others."""
    products = {runbook.product_id for runbook in runbooks}

    def found() -> list[str]:
        return [warning for product_id in products for warning in all_warnings(Catalogue.of(product_id))]

    before = set(found())
    yield
    for warning in [each for each in found() if each not in before][:MOST_WARNINGS]:
        messages.warning(request, warning)
