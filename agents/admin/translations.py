"""Admins read, correct and add the translations of their own words."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.html import format_html
from django.utils.text import Truncator
from simple_history.admin import SimpleHistoryAdmin

from agents.api.serializers import as_id
from agents.diagnosis.translations import passages
from agents.diagnosis.translations.actions import clean_language, save_translation
from agents.diagnosis.translations.checks import errors_in
from agents.models import Translation
from agents.models.translations import Passage, digest_of, originals_of, tidied
from runbooks.models import Version
from support import languages
from support.admin import NoRevert
from support.errors import Refused
from support.models import Product, SignedInRequest


class TranslationForm(forms.ModelForm[Translation]):
    """`for_passage` makes the class that has a field for each of a passage's texts."""

    passage: Translation  # It has the product and the originals, and may not be saved yet.

    language = forms.CharField(
        label="Language", max_length=100, help_text="A name or a tag, such as German or de."
    )

    @classmethod
    def for_passage(cls, passage: Translation) -> type["TranslationForm"]:
        fields = {
            f"text_{place}": forms.CharField(
                label=Truncator(original).chars(30),
                help_text=format_html("Original: {}", original),
                widget=forms.Textarea({"rows": min(len(original) // 70 + 1, 12), "cols": 80, "dir": "auto"}),
            )
            for place, original in enumerate(passage.originals)
        }
        return type(cls.__name__, (cls,), {**fields, "passage": passage})

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.pk:
            self.fields["language"].widget.attrs["readonly"] = True
            self.fields["language"].help_text = languages.name_of(self.instance.language)
            self.initial.update({f"text_{place}": text for place, text in enumerate(self.instance.texts)})

    @property
    def words(self) -> dict[str, str]:
        typed = (self.cleaned_data.get(f"text_{place}", "") for place in range(len(self.passage.originals)))
        return dict(zip(self.passage.originals, map(tidied, typed), strict=True))

    def clean_language(self) -> str:
        try:
            return self.instance.language or clean_language(self.cleaned_data["language"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def clean(self) -> None:
        words = self.words
        for place, error in errors_in(list(words), list(words.values())):
            if words[self.passage.originals[place]]:  # An empty field has its error already.
                self.add_error(f"text_{place}", error)
        same = self.passage.product.translations.filter(
            digest=self.passage.digest, language=self.cleaned_data.get("language", "")
        )
        earlier = None if self.instance.pk else same.exclude(author=Translation.Author.MODEL).first()
        if earlier and earlier.words != words:
            self.add_error("language", "There is a translation into this language already. Edit that one.")


@admin.register(Translation)
class TranslationAdmin(NoRevert, SimpleHistoryAdmin):
    list_display = ["original", "translation", "language_name", "product", "author", "is_shown"]
    list_filter = ["product", "language", "author", ("error", admin.EmptyFieldListFilter)]
    list_select_related = ["product"]
    ordering = ["product", "language", "id"]

    @admin.display
    def original(self, row: Translation) -> str:
        return Truncator(" · ".join(row.originals)).chars(120)

    @admin.display
    def translation(self, row: Translation) -> str:
        return Truncator(" · ".join(row.texts)).chars(120)

    @admin.display(description="language", ordering="language")
    def language_name(self, row: Translation) -> str:
        return languages.name_of(row.language)

    @admin.display(description="shown to customers", boolean=True)
    def is_shown(self, row: Translation) -> bool:
        return not row.error

    def add_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        """A translation is of a passage, so the admin first picks one."""
        if _picked(request):
            return super().add_view(request, *args, **kwargs)
        stored = defaultdict(list)
        for row in Translation.objects.only("product", "digest", "language", "error").order_by("language"):
            stored[row.product_id, row.digest].append(row)
        rows = [
            {"product": product, "place": place, "texts": originals_of(passage), "digest": digest}
            | {"translations": stored[product.pk, digest]}
            for product, place, passage in _on_offer(request)
            for digest in [digest_of(passage)]
        ]
        context = {"opts": self.opts, "title": "Texts that customers read", "rows": rows}
        return TemplateResponse(
            request, "admin/translations/passages.html", self.admin_site.each_context(request) | context
        )

    def get_readonly_fields(self, request: HttpRequest, obj: Translation | None = None) -> list[str]:
        return ["product", "author", *(["error"] if obj.error else [])] if obj else []

    def get_form(self, request: HttpRequest, obj: Translation | None = None, **options: Any) -> Any:
        form = TranslationForm.for_passage(obj or _picked(request) or Translation(originals=[]))
        return super().get_form(request, obj, **options | {"form": form, "fields": ["language"]})

    def save_model(self, request: SignedInRequest, obj: Translation, form: Any, change: bool) -> None:
        saved = save_translation(
            product=form.passage.product, language=obj.language, words=form.words, actor=request.user
        )
        obj.pk, obj.originals = saved.pk, saved.originals


def _on_offer(request: HttpRequest) -> Iterator[tuple[Product, str, Passage]]:
    """The address may narrow the list to one version of a runbook, or to one product."""
    version_id, product_id = (as_id(request.GET.get(name, "")) for name in ("version", "of"))
    if version := Version.objects.filter(pk=version_id).select_related("runbook__product").first():
        yield from ((version.runbook.product, *each) for each in passages.in_version(version))
        return
    for product in Product.objects.filter(pk=product_id) if product_id else Product.objects.all():
        yield from ((product, *each) for each in passages.in_product(product))


def _picked(request: HttpRequest) -> Translation | None:
    digest = request.GET.get("passage")
    for product, _, passage in _on_offer(request) if digest else ():
        if digest_of(passage) == digest:
            return Translation(product=product, originals=originals_of(passage), digest=digest)
    return None
