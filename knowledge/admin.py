from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Func, OuterRef, QuerySet, Subquery
from django.http import HttpRequest
from django.template.defaultfilters import pluralize
from django.urls import URLPattern, path
from simple_history.admin import SimpleHistoryAdmin

from knowledge import actions
from knowledge.importing.admin import upload
from knowledge.models import Article, Revision, Vote, edits
from support.forms import LinesField
from support.models import SignedInRequest


class ArticleForm(forms.ModelForm[Article]):
    class Meta:
        model = Article
        fields = [
            *["product", "title", "body", "examples", "audience", "status"],
            *["key", "problem_type", "feature", "category", "locale", "source_url"],
        ]
        field_classes = {"examples": LinesField}
        widgets = {
            "title": forms.TextInput(attrs={"class": "vLargeTextField"}),
            "source_url": forms.TextInput(attrs={"class": "vLargeTextField"}),
            "body": forms.Textarea(attrs={"class": "vLargeTextField", "rows": 20}),
        }

    def take_earlier_locks(self, article: Article) -> None:
        Revision.advance(article.product_id)

    def clean_body(self) -> str:
        return self.cleaned_data["body"].replace("\r\n", "\n")  # as browsers send it

    def clean(self) -> dict[str, Any]:
        given = self.cleaned_data
        if self.instance._state.adding and "product" in given:
            Revision.advance(given["product"].pk)  # so that the key that it gets stays free
            self.instance.imported_digests = edits.written_here()
            # As on a second press. Another article of the same title just gets another key.
            same = {name: given.get(name) for name in ("product", "title", "body")}
            examples = Article.objects.filter(**same).values_list("examples", flat=True)
            if not given.get("key") and (given.get("examples") or []) in examples:
                raise forms.ValidationError("This product already has an article with that title and text.")
        return super().clean() or given


@admin.register(Article)
class ArticleAdmin(SimpleHistoryAdmin):
    form = ArticleForm
    list_display = [
        *["title", "key", "product", "short_audience", "status", "locale", "edited"],
        *["helpful", "not_helpful", "updated_at"],
    ]
    readonly_fields = ["origin", "edited_since_import"]
    list_filter = ["product", "status", "audience", "locale", ("category", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["product", "category"]
    search_fields = ["title", "key", "problem_type", "feature", "body", "examples", "source", "source_id"]
    history_list_display = ["status", "audience"]
    actions = ["mark_validated", "mark_draft", "mark_outdated"]
    change_list_template = "admin/knowledge/list_with_import.html"

    def get_urls(self) -> list[URLPattern]:
        importing = path("import/", self.admin_site.admin_view(upload), name="knowledge_article_import")
        return [importing, *super().get_urls()]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Article]:
        counts = {"helpful": _count_votes(is_helpful=True), "not_helpful": _count_votes(is_helpful=False)}
        return super().get_queryset(request).annotate(**counts)

    @admin.display(ordering="helpful")
    def helpful(self, article: Any) -> int:
        return article.helpful

    @admin.display(ordering="not_helpful")
    def not_helpful(self, article: Any) -> int:
        return article.not_helpful

    @admin.display(description="audience", ordering="audience")
    def short_audience(self, article: Article) -> str:
        return article.audience.capitalize()

    @admin.display(description="edited")
    def edited(self, article: Article) -> str:
        return "Yes" if article.is_edited else ""

    @admin.display(description="source")
    def origin(self, article: Article) -> str:
        if not article.source:
            return "Not recorded" if article.was_imported else "Written here"
        return f"{article.source}, id {article.source_id}" if article.source_id else article.source

    @admin.display(description="edited since the import")
    def edited_since_import(self, article: Article) -> str:
        if not article.was_imported:
            return "Never imported"
        names = [name.replace("_", " ") for name in article.edited_fields]
        return f"Yes: {', '.join(names)}. Importing again keeps these edits." if names else "No"

    @admin.action(description="Mark as validated: the AI may use them")
    def mark_validated(self, request: SignedInRequest, articles: QuerySet[Article]) -> None:
        _mark(request, articles, Article.Status.VALIDATED)

    @admin.action(description="Mark as draft")
    def mark_draft(self, request: SignedInRequest, articles: QuerySet[Article]) -> None:
        _mark(request, articles, Article.Status.DRAFT)

    @admin.action(description="Mark as outdated")
    def mark_outdated(self, request: SignedInRequest, articles: QuerySet[Article]) -> None:
        _mark(request, articles, Article.Status.OUTDATED)


def _count_votes(*, is_helpful: bool) -> Subquery:
    votes = Vote.objects.filter(article=OuterRef("pk"), is_helpful=is_helpful)
    return Subquery(votes.values(count=Func("pk", function="COUNT")))


def _mark(request: SignedInRequest, articles: QuerySet[Article], status: Article.Status) -> None:
    changed = actions.set_status(articles=articles, status=status, actor=request.user)
    messages.success(request, f"Marked {changed} article{pluralize(changed)} as {status}.")
