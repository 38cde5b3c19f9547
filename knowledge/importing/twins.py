"""Hides what may be a hidden article in another form: a translation, or an unrecognised edition."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from knowledge.importing import likeness
from knowledge.importing.likeness import Text
from knowledge.models import Audience
from knowledge.readers import Entry


class Twins:
    def __init__(self, stored: Mapping[str, Text], unclaimed: Iterable[Text]) -> None:
        """`stored` is by key, oldest first. The unclaimed ones are those that no entry was matched with."""
        self.by_key = stored
        self.by_id = {(old.origin, old.firm_id): old for old in reversed([*stored.values()]) if old.firm_id}
        hidden = [old for old in unclaimed if old.hiding]
        self.by_origin = {old.origin: old for old in hidden}
        self.by_text = {(old.name, old.body): old for old in hidden}

    def hiding_for(self, new: Text, entry: Entry, lookalike: Text | None) -> dict[str, Any]:
        """The audience or status that an entry inherits when it becomes a new article."""
        has_key = "key" in entry.fields
        original = self.by_key.get(new.key) if has_key else self.by_id.get((new.origin, new.firm_id))
        if original and original.hiding and new.is_translation:
            return original.hiding
        is_its_own_source = entry.is_page and "source" not in entry.fields  # which a dump's file is not
        at_its_path = self.by_origin.get(new.origin) if is_its_own_source else None
        if twin := at_its_path or self.by_text.get((new.name, new.body)):
            return twin.hiding
        if not (lookalike and lookalike.hiding):
            return {}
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
