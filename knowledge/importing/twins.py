"""Hides what may be a hidden article in another form: a translation, or an unrecognised edition."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from knowledge.importing import likeness
from knowledge.importing.likeness import Text
from knowledge.models import Audience
from knowledge.readers import Entry


def hiding_to_inherit(
    new: Text, entry: Entry, *, lookalike: Text | None, original: Text | None
) -> dict[str, Any]:
    """For an entry that becomes a new article. `original` is the first stored one with its id or key."""
    if original and original.hiding and new.is_translation:
        return original.hiding
    if not (lookalike and lookalike.hiding):
        return {}
    if entry.is_page and new.origin == lookalike.origin:
        return lookalike.hiding
    has_its_title = new.name == lookalike.name and not new.has_vague_title
    if has_its_title or likeness.likeness(new, lookalike) >= likeness.RELATED:
        return {name: value for name, value in lookalike.hiding.items() if name not in entry.fields}
    return {}


def translations_to_hide(entries: Mapping[Text, Entry], unclaimed: Iterable[Text]) -> Iterator[Entry]:
    """A desk restricts an article in every language, also in those that the files leave out."""
    restricted = {
        (new.origin, new.firm_id): entry.place
        for new, entry in entries.items()
        if new.firm_id and entry.fields.get("audience") == Audience.STAFF
    }
    for old in unclaimed if restricted else ():
        if "audience" not in old.hiding and (place := restricted.get((old.origin, old.firm_id))):
            yield Entry(old.key, {"audience": Audience.STAFF.value}, place)
