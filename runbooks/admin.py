import re
from datetime import timedelta
from typing import Any

from django.contrib import admin, messages
from django.db.models import Max, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.response import TemplateResponse
from django.urls import URLPattern, path

from runbooks.actions import save_runbook, set_enabled
from runbooks.editor.cards import Card, card_for
from runbooks.editor.diagram import Diagram
from runbooks.editor.form import RunbookForm
from runbooks.models import Runbook, Version
from runbooks.validation import MOST_STEPS, tools_by_key
from support.admin import FixedProduct, KeptForTickets, NoRevert
from support.models import SignedInRequest

DRAFTS_KEPT_FOR = timedelta(days=14)  # in static/runbook-drafts.js too


@admin.register(Runbook)
class RunbookAdmin(FixedProduct, NoRevert, KeptForTickets):
    instead_of_deleting = "It has been walked. Disable it instead: untick “Enabled”, and no new walk starts."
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
        context |= {"blank_card": Card(), "most_steps": MOST_STEPS}
        if runbook := options.get("obj"):
            context["versions"] = runbook.versions.defer("steps").select_related("author").reverse()
            context["lacks_article"] = not runbook.product.articles.filter(
                problem_type__iexact=context["adminform"].form.stored_key,
                status="validated",
                audience="public",
            ).exists()
        return super().render_change_form(request, context, **options)

    def save_model(self, request: SignedInRequest, obj: Runbook, form: RunbookForm, change: bool) -> None:
        obj.pk = save_runbook(
            product=obj.product,
            key=obj.key,
            former_key=form.stored_key,
            title=obj.title,
            steps=form.valid_steps,
            enabled=obj.enabled,
            actor=request.user,
        ).pk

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
        for runbook in runbooks:
            set_enabled(runbook=runbook, enabled=enabled, actor=request.user)
        messages.success(request, f"{'Enabled' if enabled else 'Disabled'}: {', '.join(map(str, runbooks))}.")
