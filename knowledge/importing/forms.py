from dataclasses import replace
from typing import Any

from django import forms
from django.core.files.uploadedfile import UploadedFile
from django.http import QueryDict

from knowledge.models import Article, Audience
from knowledge.readers import SUFFIXES, columns
from knowledge.readers.layouts import Layouts
from support import files, limits
from support.errors import Refused
from support.folders import IMAGES
from support.models import Product

NAME_BYTES = 250


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[UploadedFile]:
        clean_one = super().clean
        return [clean_one(file, initial) for file in data or [None]]


class UploadForm(forms.Form):
    product = forms.ModelChoiceField(Product.objects.all())
    # support.uploads looks for this field name, and stops storing a file that is past the limit.
    documents = _FilesField(
        label="Files",
        allow_empty_file=True,  # the preview names it, and the others go on
        widget=_FilesInput(attrs={"accept": ",".join([*SUFFIXES, *sorted(IMAGES), ".css"])}),
        help_text=f"One or several, each up to {limits.IMPORT_BYTES // 2**20} MB.",
    )
    audience = forms.TypedChoiceField(
        choices=Audience.choices,
        empty_value=Audience.PUBLIC,
        required=False,
        help_text="For new articles whose file does not say.",
    )
    status = forms.TypedChoiceField(
        choices=Article.Status.choices,
        initial=Article.Status.VALIDATED,
        empty_value=Article.Status.VALIDATED,
        required=False,
        help_text="Likewise. The AI uses only validated articles.",
    )

    def clean_documents(self) -> list[UploadedFile]:
        uploads = self.cleaned_data["documents"]
        names = [file.name for file in uploads]
        errors = [
            *(f"{file.name}: {files.TOO_LARGE}" for file in uploads if file.size > limits.IMPORT_BYTES),
            *(f"{name}: The name is too long." for name in names if len(name.encode()) > NAME_BYTES),
        ]
        if errors:
            raise forms.ValidationError(errors)
        return uploads


def with_choice(layouts: Layouts, posted: QueryDict) -> Layouts:
    label, uses = posted.get("table", ""), posted.getlist("use")
    layout = layouts.get(label)
    if layout is None or len(uses) != len(layout.uses) or not set(uses) <= set(columns.LABELS):
        raise Refused("Those columns are not this import's. Choose again.")
    has_header = None if layout.has_header is None else "has_header" in posted
    chosen = replace(
        layout, uses=uses, has_header=has_header, takes_part="takes_part" in posted, is_chosen=True
    )
    return layouts | {label: chosen}
