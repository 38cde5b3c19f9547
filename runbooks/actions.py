import json

from django.db import transaction

from runbooks.catalogue import Catalogue
from runbooks.models import Runbook, Version
from runbooks.steps import Step
from runbooks.validation import check_runbook
from support import languages
from support.errors import Refused
from support.limits import clean_text
from support.models import Product, User


def find_runbook(product: Product, key: str) -> Runbook | None:
    """Ignores letter case, as the look-up by problem type does."""
    return product.runbooks.filter(key__iexact=key).first()


@transaction.atomic
def save_runbook(
    *,
    product: Product,
    key: str,
    title: str,
    steps: list[Step],
    enabled: bool = True,
    actor: User | None = None,
    former_key: str = "",
    catalogue: Catalogue | None = None,
) -> Runbook:
    """Adds or updates by key. Only changed steps make a version, and what is unchanged is not written.

    To save several runbooks that need each other, pass a `catalogue` that has the edits of them all.
    """
    key, title = _clean("key", key), _clean("title", title)
    product.lock()
    catalogue = catalogue or Catalogue.of(product.pk).with_edits({key: steps}, former_key=former_key)
    if error := renaming_error(former_key, key, catalogue):
        raise Refused(error)
    check_runbook(key, catalogue)
    runbook = find_runbook(product, former_key or key) or Runbook(product=product)
    latest = runbook.versions.last() if runbook.pk else None
    is_edit = latest is None or _as_json(latest.flow.steps) != _as_json(steps)
    number = latest.number + 1 if latest else 1

    if is_edit or (runbook.key, runbook.title, runbook.enabled) != (key, title, enabled):
        runbook.key, runbook.title, runbook.enabled = key, title, enabled
        _record(runbook, actor, f"Saved version {number}" if is_edit else "")
    if is_edit:
        stored = [step.model_dump(mode="json") for step in steps]
        language = languages.detect("\n".join(step.text for step in steps))
        Version.objects.create(runbook=runbook, number=number, steps=stored, language=language, author=actor)
    return runbook


def renaming_error(former_key: str, key: str, catalogue: Catalogue) -> str | None:
    if not former_key or former_key.casefold() == key.casefold():
        return None
    if callers := ", ".join(f"“{entry.key}”" for entry in catalogue.callers_of(former_key)):
        return f"The key “{former_key}” is called by {callers}. Take those calls out before you change it."
    return None


@transaction.atomic
def set_enabled(*, runbook: Runbook, enabled: bool, actor: User | None = None) -> None:
    """Checks no steps, so that a runbook whose tool has gone can still be disabled."""
    runbook.product.lock()
    runbook.refresh_from_db()
    if runbook.enabled != enabled:
        runbook.enabled = enabled
        _record(runbook, actor)


def _as_json(steps: list[Step]) -> str:
    """Steps are compared as JSON, because in Python true equals 1. A field's default counts as stored."""
    return json.dumps([step.model_dump(mode="json") for step in steps], sort_keys=True)


def _clean(field: str, text: str) -> str:
    limit = getattr(Runbook._meta.get_field(field), "max_length", 0)
    return clean_text(" ".join(text.split()), name=f"runbook's {field}", limit=limit)


def _record(runbook: Runbook, actor: User | None, reason: str = "") -> None:
    vars(runbook).update(_history_user=actor, _change_reason=reason)
    runbook.save()
