from typing import Any, cast

from django import forms
from django.forms.utils import ErrorDict
from django.http import QueryDict
from django.utils.functional import cached_property

from runbooks.actions import find_runbook, renaming_error
from runbooks.catalogue import Catalogue, tools_by_key
from runbooks.editor import cards
from runbooks.editor.arguments import describe_arguments
from runbooks.editor.diagram import Diagram
from runbooks.engine import Flow
from runbooks.errors import BadSteps
from runbooks.models import Runbook
from runbooks.steps import Step
from runbooks.validation import check_runbook
from support.models import Product


class RunbookForm(forms.ModelForm[Runbook]):
    """Admin cleans and saves in one transaction, so the lock taken in clean() holds until the save."""

    # The template renders the cards. As a field, they are checked for a newer change like any other.
    steps = forms.Field(required=False)

    class Meta:
        model = Runbook
        fields = ["product", "key", "title", "enabled"]
        widgets = {"title": forms.TextInput(attrs={"class": "vLargeTextField"})}
        help_texts = {
            "key": "The problem type that it is walked for, as a validated public article gives it."
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.stored_key = self.instance.key
        self.latest = self.instance.versions.last() if self.instance.pk else None
        self.product = self.instance.product if self.instance.pk else self._chosen_product()
        self.tools = tools_by_key(self.product.pk) if self.product else {}
        self.valid_steps: list[Step] = []
        self.initial["steps"] = [cards.card_for(step, self.tools) for step in self._saved_steps()]
        if self.is_bound:
            data: Any = cast(QueryDict, self.data).copy()
            data["steps"] = cards.posted_cards(data)
            cards.rearrange(data["steps"], data.get("_edit", ""))
            self.data = data

    def take_earlier_locks(self, runbook: Runbook) -> None:
        runbook.product.lock()

    def is_valid(self) -> bool:
        """A button other than Save shows the page again and stores nothing."""
        if self.data.get("_edit", "check") != "check":
            self._errors = ErrorDict()
            return False
        return super().is_valid() and "_edit" not in self.data

    def clean(self) -> None:
        super().clean()
        key = " ".join(self.cleaned_data.get("key", "").split())
        if self.product:
            self.product.lock()
            if find_runbook(self.product, key) not in (None, self.instance):
                self.add_error("key", "This product already has a runbook with that key.")
            elif key and (error := renaming_error(self.stored_key, key, self.catalogue)):
                self.add_error("key", error)
        self._clean_cards(self.stored_key if self.has_error("key") else key)

    @cached_property
    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.product.pk) if self.product else Catalogue({}, {})

    def shown_cards(self) -> list[cards.Card]:
        return self["steps"].value() or [cards.Card()]

    def diagram(self) -> Diagram | None:
        steps = self.valid_steps or self._saved_steps()
        return Diagram(Flow(steps)) if steps else None

    def tool_choices(self) -> list[tuple[str, str]]:
        return [(key, key if tool.enabled else f"{key} (off)") for key, tool in self.tools.items()]

    @cached_property
    def runbook_keys(self) -> list[str]:
        return [entry.key for entry in self.catalogue.runbooks.values() if entry.key != self.stored_key]

    def runbook_choices(self) -> list[tuple[str, str]]:
        disabled = {entry.key for entry in self.catalogue.runbooks.values() if not entry.enabled}
        return [(key, f"{key} (disabled)" if key in disabled else key) for key in self.runbook_keys]

    def tool_notes(self) -> list[tuple[str, str, str]]:
        return [
            (key, tool.description, describe_arguments(tool.arguments)) for key, tool in self.tools.items()
        ]

    def _clean_cards(self, key: str) -> None:
        filled = self.data["steps"]
        filled[:] = [card for card in filled if not card.is_blank]
        cards.name_unnamed(filled)
        steps, errors = cards.read_cards(filled, self.tools)
        try:
            check_runbook(key, self.catalogue.with_edits({key: steps}, former_key=self.stored_key))
        except BadSteps as refusal:
            errors += refusal.errors
        self.valid_steps = [] if errors else steps
        for error in sorted(errors, key=lambda error: error.place or 0):
            self.add_error(None, str(error))
            if error.place is not None:
                filled[error.place].errors.append(error.cause)

    def _saved_steps(self) -> list[Step]:
        return self.latest.flow.steps if self.latest else []

    def _chosen_product(self) -> Product | None:
        if not self.is_bound and Product.objects.count() == 1:
            self.initial["product"] = Product.objects.get().pk
        try:
            return self.fields["product"].clean(self["product"].value())
        except forms.ValidationError:
            return None
