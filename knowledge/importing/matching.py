"""Finds the stored article that each entry means, and gives the other entries keys of their own.

Sure signs come before guesses, and no article is matched twice, so the order of the files does not matter.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath

from knowledge.importing import editions, likeness, twins
from knowledge.importing.likeness import Setting, Text
from knowledge.importing.merging import INHERITED
from knowledge.importing.stored import body_of, stored_texts
from knowledge.models import ImportRow, edits, keys
from knowledge.readers import Entry
from support.file_errors import ErrorReport
from support.models import Product

# For each sign, an entry is compared with this many stored articles, or more while the total allows.
MOST_COMPARED, MOST_IN_TOTAL = 5, 20_000

Sign = Callable[[Text], Hashable]  # Texts with equal signs may be one article. A falsy sign matches none.
SURE_SIGNS: list[Sign] = [
    lambda text: text.firm_id and (text.origin, text.firm_id, text.locale),
    lambda text: (text.origin, text.source_id, text.name, text.body, text.locale),
    lambda text: (text.origin, text.name, text.body),
    lambda text: (text.name, text.body),
]


def match(
    entries: Sequence[Entry],
    product: Product,
    report: ErrorReport,
    *,
    chosen: Mapping[int, tuple[str, str]] | None = None,
    is_folder: bool = False,
) -> dict[int, Entry]:
    """Each entry with its article's key, by its position. One whose key belongs to another is left out.

    Entries for translations that have to be hidden with their original come last.
    `chosen` has an admin's decisions: an article's key, and whether the entry is the same or separate.
    """
    matcher = _Matcher(entries, product, is_folder)
    matcher.refuse_stolen_keys(report)
    matcher.pair_by_key()
    matcher.pair_as_chosen(chosen or {})
    matcher.pair_by_sure_signs()
    matcher.pair_by_likeness()
    found = matcher.with_keys(product.articles.keys_taken())
    matched = {position: found[new] for position, new in enumerate(matcher.texts) if new in found}
    translations = twins.translations_to_hide(matcher.entries, matcher.unclaimed.values())
    return matched | dict(enumerate(translations, start=len(entries)))


class _Matcher:
    def __init__(self, entries: Sequence[Entry], product: Product, is_folder: bool) -> None:
        self.texts, self.is_folder = [_text(entry) for entry in entries], is_folder
        self.entries = dict(sorted(zip(self.texts, entries, strict=True), key=lambda pair: _rank(pair[0])))
        stored, self.renamed = stored_texts(product)
        self.stored = {old.key: old for old in stored}
        self.unclaimed = dict(self.stored)
        # Only entries with no key are matched by anything else.
        self.open = {new: None for new, entry in self.entries.items() if "key" not in entry.fields}
        self.tables = editions.Tables([new for new in self.entries if not self.entries[new].is_page], stored)
        pages = [new for new in self.entries if self.entries[new].is_page]
        self.paths_hold = is_folder or editions.pages_came_before(pages, stored)
        self.pairs: dict[Text, Text] = {}
        self.lookalikes: dict[Text, Text] = {}

    def refuse_stolen_keys(self, report: ErrorReport) -> None:
        keyless = {(new.origin, new.name): self.entries[new] for new in self.open}
        for new in [new for new in self.entries if new not in self.open]:
            old = self.stored.get(new.key)
            if old and old.name != new.name and (owner := keyless.get((old.origin, old.name))):
                place = self.entries.pop(new).place
                report.add(place, f"The key “{new.key}” is also used at {owner.place}.")

    def pair_by_key(self) -> None:
        keyed = [new for new in self.entries if new not in self.open]
        for new in keyed:
            for old in (self.unclaimed.get(new.key), self.unclaimed.get(keys.suffixed(new.key, new.locale))):
                if old and (
                    old.locale == new.locale or (old.key == new.key and "" in (old.locale, new.locale))
                ):
                    self._pair(new, old)
        for new in keyed:
            # The same key in another language is a translation, unless only the language was corrected.
            if (old := self.unclaimed.get(new.key)) and likeness.likeness(new, old) >= likeness.CLOSE:
                self._pair(new, old)
        for new in keyed:
            if (old := self.renamed.get(edits.digest(new.key))) and new.could_be(old):
                self._pair(new, old)

    def pair_as_chosen(self, chosen: Mapping[int, tuple[str, str]]) -> None:
        for position, (key, choice) in chosen.items():
            if (new := self.texts[position]) in self.open and (old := self.stored.get(key)):
                self.lookalikes[new] = old
                if choice == ImportRow.Match.SAME:
                    self._pair(new, old)
                else:
                    del self.open[new]

    def pair_by_sure_signs(self) -> None:
        for sign in SURE_SIGNS:
            self._pair_by(sign, sign)
        # An id whose language is not known on one side, or that was kept only as a key.
        self._pair_by(
            lambda new: new.firm_id and (new.origin, new.firm_id), lambda old: (old.origin, old.firm_id)
        )
        self._pair_by(
            lambda new: new.firm_id and (new.firm_id, new.name),
            lambda old: not old.source and (old.key, old.name),
        )
        self._pair_by(lambda new: new.firm_id, lambda old: not old.source and old.key)
        self._pair_by(self.tables.sign_of, self.tables.sign_of)

    def pair_by_likeness(self) -> None:
        index = defaultdict(list)
        for old in self.unclaimed.values():
            for sign in _weak_signs(old, old.key if not old.source else ""):
                index[sign].append(old)
        guesses, most = [], max(MOST_COMPARED, MOST_IN_TOTAL // (len(self.open) or 1))
        # The first few rows of a large table are no likelier than any others.
        for sign in [sign for sign in index if sign[0] == "origin" and len(index[sign]) > 10 * most]:
            del index[sign]
        for new in self.open if index else ():
            signs = [*_weak_signs(new, new.key), ("key", keys.key_from(PurePosixPath(new.source).stem))]
            found = dict.fromkeys(old for sign in signs for old in index.get(sign, [])[:most])
            guesses += [(self._weigh(new, old), new, old) for old in found if new.could_be(old)]
        guesses.sort(key=lambda guess: guess[0], reverse=True)
        for (is_same, is_namesake, is_in_place, _), new, old in guesses:
            if new not in self.open or old.key not in self.unclaimed:
                continue
            if is_same:
                self._pair(new, old)
            if is_same or is_namesake or is_in_place:
                self.lookalikes.setdefault(new, old)

    def with_keys(self, taken: set[str]) -> dict[Text, Entry]:
        found, hidden = {}, twins.Twins(self.stored, self.unclaimed.values())
        for new in sorted(self.entries, key=lambda new: "key" not in self.entries[new].fields):
            entry, lookalike = self.entries[new], self.lookalikes.get(new)
            fields = entry.fields | {"source": new.source}
            if old := self.pairs.get(new):
                key = old.key
            elif "key" in entry.fields and new.key not in self.stored and new.key not in found:
                key = new.key
            else:
                marks = [new.origin, new.source_id, new.title]
                suffixes = [new.locale, edits.digest(marks)[:6], edits.digest([*marks, new.body])[:6]]
                key = keys.free_key(new.key, taken, suffixes)
            if not old and (hiding := hidden.hiding_for(new, entry, lookalike)):
                fields[INHERITED] = hiding
            taken.add(key)
            resembled = lookalike.key if lookalike else ""
            found[key] = new, replace(entry, key=key, fields=fields, lookalike=resembled)
        return dict(found.values())

    def _weigh(self, new: Text, old: Text) -> tuple[bool, bool, bool, float]:
        """Whether they are one article, share a title and share a place, and how alike their texts are."""
        if self.entries[new].is_page:
            # A PDF is often replaced by another of the same name.
            is_at_path = old.source == new.source or (self.is_folder and not old.source)
            is_same_file = self.paths_hold and is_at_path and not new.origin.endswith(".pdf")
            setting = Setting(True, is_same_file, ids_hold=False, is_folder=self.is_folder)
        else:
            setting = self.tables.setting(new, old)
        has_same_id = bool(new.source_id) and new.source_id == old.source_id
        is_in_place = new.origin == old.origin and (setting.is_page or has_same_id)
        needed = likeness.likeness_needed(new, old, setting)
        share = likeness.likeness(new, old) if needed != likeness.NEVER else 0.0
        return share >= needed, new.name == old.name, is_in_place, share

    def _pair_by(self, sign_of_new: Sign, sign_of_old: Sign) -> None:
        index: dict[Hashable, dict[Text, None]] = defaultdict(dict)
        for old in self.unclaimed.values() if self.open else ():
            if sign := sign_of_old(old):
                index[sign][old] = None
        for new in list(self.open) if index else ():
            alike = index.get(sign_of_new(new), {})
            if found := next(filter(new.could_be, islice(alike, MOST_COMPARED * 20)), None):
                del alike[found]
                self._pair(new, found)

    def _pair(self, new: Text, old: Text) -> None:
        if new not in self.pairs and old.key in self.unclaimed:
            self.pairs[new] = self.unclaimed.pop(old.key)
            self.open.pop(new, None)


def _text(entry: Entry) -> Text:
    fields = entry.fields
    source_id, locale = fields.get("source_id", ""), fields.get("locale", "")
    return Text(entry.key, fields["title"], body_of(fields), entry.source, source_id, locale)


def _rank(text: Text) -> tuple[object, ...]:
    """A sort key. Of several entries that want one key, the first gets it, so English comes first."""
    place = text.origin.count("/"), text.origin, text.source_id
    return text.is_translation, place, text.title, text.locale, text.body


def _weak_signs(text: Text, key: str) -> Iterator[tuple[str, ...]]:
    yield from [("title", text.name), ("body", text.body), ("origin", text.origin)]
    yield "title in origin", text.origin, text.name
    if text.source_id:
        yield from [("id", text.source_id), ("id in origin", text.origin, text.source_id)]
    if key:
        yield "key", key
