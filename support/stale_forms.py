"""A form that was opened before its row changed does not undo that change.

The page carries a stamp, which holds a digest of each field as it was stored then. Comparing the stamp
with the row shows what has changed since, whatever changed it. Comparing it with the post shows what the
person typed.
"""

import hashlib
import json
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from django import forms
from django.core.exceptions import ObjectDoesNotExist, ValidationError
from django.db.models import Model
from django.forms.formsets import DELETION_FIELD_NAME
from django.utils.text import capfirst

LONGEST_SHOWN = 200


class StampedForm(forms.ModelForm[Any]):
    """Bind it in the transaction that saves it, and render it with admin/stamp.html.

    A refused form shows the newer values beside what was typed, so saving it again keeps both.
    Where both changed one field, the person has to ask for theirs to replace the newer value.
    """

    is_from_a_browser = False

    def __init__(self, data: Any = None, *args: Any, **options: Any) -> None:
        instance = options.get("instance")
        if data is not None and instance is not None and not instance._state.adding:
            self._lock(instance)
        super().__init__(data, *args, **options)
        self._stored: dict[str, str] = {}
        if not self.instance._state.adding:
            # This avoids self[name], which would cache a field that a formset is about to replace.
            for name, field in self.fields.items():
                self._stored[name] = _as_text(field, self.get_initial_for_field(field, name))
        self._current = {name: _digest(text) for name, text in self._stored.items()}
        self.stamp = self._posted_stamp() if self.is_bound else self._current and json.dumps(self._current)
        self.replacing_stamp = ""

    def _lock(self, instance: Model) -> None:
        """Reads the row again under the lock, because saving writes every column back.

        Where other writers lock something else before this row, the form does so in `take_earlier_locks()`.
        """
        if hasattr(self, "take_earlier_locks"):
            self.take_earlier_locks(instance)
        rows = type(instance)._base_manager.select_for_update(no_key=True)
        with suppress(ObjectDoesNotExist):  # its history can bring a deleted row back
            instance.refresh_from_db(from_queryset=rows)

    def full_clean(self) -> None:
        super().full_clean()
        if not self.is_bound or self.stamp is None or getattr(self, "is_never_stale", False):
            return
        if self.instance._state.adding:
            self._refuse_deleted_row()
        else:
            self._refuse_if_changed()

    def _posted_stamp(self) -> str | None:
        """A page with no stamp is from an older version, and vouches for no field. A script has no page."""
        missing = "{}" if self.is_from_a_browser and self._current else None
        return self.data.get(self.add_prefix("replace")) or self.data.get(self.add_prefix("stamp"), missing)

    def _refuse_if_changed(self) -> None:
        seen = _read_stamp(self.stamp)
        typed = {name: self._typed_digest(name) for name in self._current}
        changed = [name for name, now in self._current.items() if now not in (seen.get(name), typed[name])]
        # A second press posts just what the first has stored. A disabled field is watched, but not posted.
        is_repeat = all(self.fields[name].disabled or typed[name] == self._current[name] for name in typed)
        if is_repeat or not changed:
            return
        contested = [
            name for name in changed if not self.fields[name].disabled and typed[name] != seen.get(name)
        ]
        self.stamp = json.dumps(self._current | {name: seen.get(name) for name in contested})
        self.replacing_stamp = json.dumps(self._current) if contested else ""
        # A formset ignores the errors of a row that is to be deleted.
        self.cleaned_data.pop(DELETION_FIELD_NAME, None)
        self.add_error(
            None,
            f"This {self.instance._meta.verbose_name} was changed after you opened this page, so nothing was "
            "saved. What you typed is kept. Look it over, and save again.",
        )
        for name in changed:
            text = f"{capfirst(self[name].label)} is now {self._describe(name)}."
            if name in contested:
                text += " You changed it too. To replace it with yours, tick the box at the end of the form."
            else:
                self._show(name, self[name].initial)
            self.add_error(None, text)

    def _refuse_deleted_row(self) -> None:
        self.errors.clear()
        name = self.instance._meta.verbose_name
        self.add_error(None, f"This {name} was deleted after you opened this page, so nothing was saved.")
        if DELETION_FIELD_NAME in self.fields:
            self._show(DELETION_FIELD_NAME, True)  # which lets the rest of the page be saved
        elif not self.prefix:
            self.stamp = None
            self.add_error(None, "What you typed is kept. Save again to add it anew.")

    def _typed_digest(self, name: str) -> str:
        field = self[name]
        try:
            return _digest(_as_text(field.field, field.field.clean(field.data)))
        except ValidationError:
            # The stored value may no longer be valid either, as when a choice has been deleted.
            return _digest(_as_text(field.field, field.value()))

    def _show(self, name: str, value: Any) -> None:
        """Renders this value in place of the one that was posted."""
        self.fields[name].bound_data = lambda data, initial: value  # type: ignore[method-assign]

    def _describe(self, name: str) -> str:
        text, field = self._stored[name], self.fields[name]
        if isinstance(field, forms.BooleanField):
            text = "yes" if self[name].initial else "no"
        elif isinstance(field, forms.ChoiceField) and text:
            labels = {str(value): str(label) for value, label in field.choices}  # type: ignore[misc,union-attr]
            text = ", ".join(labels.get(value, value) for value in text.splitlines())
        if field.disabled or len(text) > LONGEST_SHOWN:
            return "different"
        return f"“{text}”" if text else "empty"


def _as_text(field: forms.Field, value: Any) -> str:
    """Gives the same text for a stored value and for that value after a round trip through the browser."""
    value = field.prepare_value(value)
    if isinstance(field, forms.MultipleChoiceField | forms.ModelMultipleChoiceField):
        value = sorted(map(str, value or []))
    elif isinstance(value, datetime):
        value = value.astimezone(UTC)
    lines = value if isinstance(value, list) else [] if value is None else [value]
    return "\n".join("\n".join(map(str, lines)).strip().splitlines())


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def _read_stamp(stamp: Any) -> dict[str, Any]:
    """An unreadable stamp vouches for no field."""
    try:
        return dict(json.loads(stamp))
    except (TypeError, ValueError, RecursionError):
        return {}
