"""The Admin site, which gives every ModelAdmin a check for stale pages as it is registered."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import wraps
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin import apps
from django.contrib.admin.utils import unquote
from django.db import transaction
from django.db.models import Max, QuerySet
from django.forms import ModelForm
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from support.stale_forms import StampedForm


class AdminConfig(apps.AdminConfig):
    default_site = "support.admin_site.AdminSite"


class AdminSite(admin.AdminSite):
    def register(self, model_or_iterable: Any, admin_class: Any = None, **options: Any) -> None:
        super().register(model_or_iterable, _mix(StampedPages, admin_class or admin.ModelAdmin), **options)


class StampedPages(admin.ModelAdmin[Any]):
    """Makes a StampedForm of the change form, of each inline and of each row of an editable list."""

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> type[ModelForm[Any]]:
        return _stamped(super().get_form(request, *args, **kwargs), request)

    def get_changelist_form(self, request: HttpRequest, **kwargs: Any) -> type[ModelForm[Any]]:
        return _stamped(super().get_changelist_form(request, **kwargs), request)

    def get_formsets_with_inlines(self, request: HttpRequest, obj: Any = None) -> Iterator[Any]:
        for formset, inline in super().get_formsets_with_inlines(request, obj):
            formset.form = _stamped(formset.form, request)
            yield formset, inline

    def get_inline_formsets(self, request: HttpRequest, formsets: Any, *args: Any, **kwargs: Any) -> Any:
        # Admin pairs the posted rows with the stored ones by position, and some may have come or gone.
        for formset in formsets:
            formset.get_queryset = [form.instance for form in formset.initial_forms].copy
        return super().get_inline_formsets(request, formsets, *args, **kwargs)

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        is_gone = object_id and "stamp" in request.POST and not self.get_object(request, unquote(object_id))
        if is_gone and self.has_add_permission(request):
            # Admin would drop what was typed. The form for a new row refuses it once, and so keeps it.
            object_id, form_url = None, reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_add")
        return super().changeform_view(request, object_id, form_url, extra_context)

    def changelist_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with transaction.atomic() if "_save" in request.POST else nullcontext():
            return super().changelist_view(request, *args, **kwargs)

    # A list's page carries the id of the newest history entry, so that its actions can refuse changed rows.

    def get_changelist_instance(self, request: HttpRequest) -> Any:
        # The id is read before the rows, so that it is never newer than what the page shows.
        history = getattr(self.model, "history", None)
        seen = history.aggregate(id=Max("history_id", default=0))["id"] if history else ""
        changelist: Any = super().get_changelist_instance(request)
        changelist.seen = str(seen)
        return changelist

    def get_actions(self, request: HttpRequest) -> dict[str, Any]:
        actions = super().get_actions(request).values()
        return {name: (_unless_changed(run), name, label) for run, name, label in filter(None, actions)}

    # These two serve django-simple-history's page for going back to an earlier version.

    def history_form_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        with transaction.atomic() if request.method == "POST" else nullcontext():
            return super().history_form_view(request, *args, **kwargs)  # type: ignore[misc]

    def render_history_view(
        self, request: HttpRequest, template: str, context: dict[str, Any], **kwargs: Any
    ) -> HttpResponse:
        if "adminform" in context and request.method != "POST":
            # The form shows the earlier version, but what must not change unseen is today's.
            form = context["adminform"].form
            form.stamp = type(form)(instance=self.get_object(request, context["object_id"])).stamp
        return super().render_history_view(request, template, context, **kwargs)  # type: ignore[misc]


def _unless_changed(action: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(action)
    def checked(pages: Any, request: HttpRequest, rows: QuerySet[Any]) -> Any:
        seen = request.POST.get("seen", "")
        if seen.isdecimal() and hasattr(pages.model, "history"):
            since = pages.model.history.filter(history_id__gt=seen[:18])
            if changed := rows.filter(pk__in=since.values("id")).first():
                notice = f"“{changed}” was changed after you opened this page, so nothing was done."
                return messages.error(request, f"{notice} Look the list over, and try again.")
        return action(pages, request, rows)

    return checked


def _stamped(form: type, request: HttpRequest) -> Any:
    return _mix(StampedForm, form, is_from_a_browser="Origin" in request.headers)


def _mix(mixin: type, base: type, **attributes: Any) -> Any:
    return type(base.__name__, (mixin, base), {"__module__": base.__module__, **attributes})
