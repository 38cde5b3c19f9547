"""A product's articles as their files last gave them, for finding each one's file again."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from knowledge.importing.likeness import Setting, Text
from knowledge.models import Article, edits
from support.models import Product

BATCH = 500
COMPARED = ("title", "body", "locale")


def stored_texts(product: Product) -> tuple[list[Text], dict[str, Text]]:
    """Also those whose key an admin changed, by the digest of the key that they were imported with."""
    texts, renamed = [], {}
    names = ("id", "key", *COMPARED, "examples", "source", "source_id", *edits.HIDING, "imported_digests")
    for fields in product.articles.order_by("pk").values(*names).iterator(BATCH):
        text = _text(_as_imported(fields))
        texts.append(text)
        if fields["imported_digests"].get("key") not in (None, "", edits.digest(text.key)):
            renamed[fields["imported_digests"]["key"]] = text
    return texts, renamed


def body_of(fields: Mapping[str, Any]) -> str:
    return edits.tidy_body(fields.get("body", "")).strip() or "\n".join(fields.get("examples", []))


def _as_imported(fields: dict[str, Any]) -> dict[str, Any]:
    """Undoes an admin's edits, so that a rewritten article still resembles its file."""
    imported = fields["imported_digests"]
    changed = edits.edited({name: fields[name] for name in COMPARED}, imported)
    if wanted := [name for name in changed if imported[name]]:
        for version in Article.history.filter(id=fields["id"]).values(*wanted):
            then = edits.digests(version)
            fields |= {name: version[name] for name in wanted if then[name] == imported[name]}
    return fields


def _text(fields: dict[str, Any]) -> Text:
    # Before sources were recorded, an id was kept only as the key.
    source_id = fields["source_id"] or ("" if fields["source"] else fields["key"])
    hiding = {name: fields[name] for name in edits.HIDING if fields[name] != edits.OPEN[name]}
    return Text(
        fields["key"], fields["title"], body_of(fields), fields["source"], source_id, fields["locale"], hiding
    )


class Tables:
    """Which stored table each table in the files is an edition of, going by the titles that they share."""

    def __init__(self, rows: Iterable[Text], stored: Iterable[Text]) -> None:
        self.new_sizes, self.old_sizes = Counter[str](), Counter[str]()
        self.shared, self.renumbered = Counter[tuple[str, str]](), set()
        ids: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))  # by title and origin
        self.new_titles, self.old_titles = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for old in stored:
            self.old_titles[old.origin, old.name] += 1
            self.old_sizes[old.origin] += 1
            ids[old.name][old.origin].add(old.source_id)
        for new in rows:
            self.new_sizes[new.origin] += 1
            self.new_titles[new.origin, new.name] += 1
            if self.new_titles[new.origin, new.name] > 1:
                continue
            for origin, known in ids.get(new.name, {}).items():
                self.shared[new.origin, origin] += 1
                if new.source_id not in known:
                    self.renumbered.add((new.origin, origin))

    def sign_of(self, row: Text) -> tuple[str, str] | None:
        """Its title, where that is enough: the table has come again, and each edition has the title once."""
        title = row.origin, row.name
        is_unique = self.new_titles[title] == self.old_titles[title] == 1
        has_come_again = self.shared[row.origin, row.origin] > 1 and self.setting(row, row).is_same_file
        return title if is_unique and has_come_again else None

    def setting(self, new: Text, old: Text) -> Setting:
        pair, sizes = (new.origin, old.origin), (self.new_sizes[new.origin], self.old_sizes[old.origin])
        shared, has_same_name = self.shared[pair], old.origin in (new.origin, "")
        if has_same_name:
            is_same_file = 2 * shared >= min(sizes) or (sizes == (1, 1) and bool(old.source))
        else:
            is_same_file = shared > 1 and 2 * shared > min(sizes)
        if not old.source and shared < 2:  # one title in common says nothing about the file
            is_same_file = False
        ids_hold = is_same_file and has_same_name and pair not in self.renumbered
        return Setting(is_page=False, is_same_file=is_same_file, ids_hold=ids_hold)
