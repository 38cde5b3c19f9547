"""Admin's article pages, which also say which saved cases a change breaks. `knowledge` knows of no cases."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.template.loader import render_to_string

from agents.models import SavedCase
from knowledge import admin as knowledge
from knowledge.importing import admin as importing
from knowledge.importing.choices import articles_to_hide
from knowledge.models import Article, Import

MOST_NAMED = 20

admin.site.unregister([Article, Import])


@admin.register(Article)
class ArticleAdmin(knowledge.ArticleAdmin):
    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        if not request.POST.get("post"):  # Django also calls this once the deletion is confirmed.
            _warn(request, _cases_of(objs), "This deletion would break")
        return super().get_deleted_objects(objs, request)

    def delete_model(self, request: HttpRequest, obj: Article) -> None:
        cases = _cases_of([obj])
        super().delete_model(request, obj)
        _warn(request, cases, "This deletion broke")

    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Article]) -> None:
        cases = _cases_of(queryset)
        super().delete_queryset(request, queryset)
        _warn(request, cases, "This deletion broke")

    def save_model(self, request: HttpRequest, obj: Article, form: Any, change: bool) -> None:
        working = SavedCase.objects.answered_by(Article.objects.filter(pk=obj.pk)).usable()
        before = list(working.values_list("pk", flat=True))
        super().save_model(request, obj, form, change)
        _warn(request, list(SavedCase.objects.filter(pk__in=before).broken()), "This change broke")

    def response_action(self, request: HttpRequest, queryset: QuerySet[Article]) -> Any:
        if request.POST.get("action") == "delete_selected":
            return super().response_action(request, queryset)
        before = set(SavedCase.objects.broken().values_list("pk", flat=True))
        response = super().response_action(request, queryset)
        broken = [case for case in SavedCase.objects.broken() if case.pk not in before]
        _warn(request, broken, "This change broke")
        return response


@admin.register(Import)
class ImportAdmin(importing.ImportAdmin):
    def warning(self, job: Import) -> str:
        cases = SavedCase.objects.answered_by(articles_to_hide(job)).usable()
        return _warning(list(cases), "This import would break")


def _cases_of(articles: Iterable[Article]) -> list[SavedCase]:
    if not isinstance(articles, QuerySet):
        articles = Article.objects.filter(pk__in=[article.pk for article in articles])
    return list(SavedCase.objects.answered_by(articles))


def _warn(request: HttpRequest, cases: Sequence[SavedCase], what: str) -> None:
    if cases:
        messages.warning(request, _warning(cases, what))


def _warning(cases: Sequence[SavedCase], what: str) -> str:
    context = {"what": what, "count": len(cases), "cases": cases[:MOST_NAMED]}
    return render_to_string("admin/playground/breaks.html", context) if cases else ""
