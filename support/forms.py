from typing import Any

from django import forms


class LinesField(forms.CharField):
    """Edits a JSON list of strings as one on each line."""

    widget = forms.Textarea(attrs={"rows": 6, "cols": 80})

    def __init__(self, *, encoder: object = None, decoder: object = None, **options: Any) -> None:
        # A model's JSONField passes those two when this class is named in a form's `field_classes`.
        super().__init__(**options)

    def prepare_value(self, value: list[str] | str | None) -> str | None:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        lines = (super().to_python(value) or "").splitlines()
        return [line.strip() for line in lines if line.strip()]

    def run_validators(self, value: list[str]) -> None:
        super().run_validators("\n".join(value))  # they expect text, and one of them refuses NUL

    def has_changed(self, initial: list[str] | None, data: str | None) -> bool:
        return self.to_python(self.prepare_value(initial)) != self.to_python(data)
