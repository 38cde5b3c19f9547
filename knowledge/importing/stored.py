"""A product's articles as their files last gave them, for finding each one's file again."""

from collections.abc import Mapping
from typing import Any

from knowledge.importing.likeness import Text
from knowledge.models import Article, edits
from support.models import Product

BATCH = 500
COMPARED = ("title", "body", "locale")


def stored_texts(product: Product) -> tuple[list[Text], dict[str, Text]]:
    """All articles, and those whose key an admin changed, by the digest of the key that they came with."""
    texts, renamed = [], {}
    names = ("id", "key", *COMPARED, "examples", "source", "source_id", *edits.HIDING, "imported_digests")
    for fields in product.articles.order_by("pk").values(*names).iterator(BATCH):
        _undo_edits(fields)
        key, source = fields["key"], fields["source"]
        # Before sources were recorded, an id was kept only as the key.
        source_id = fields["source_id"] or ("" if source else key)
        hiding = {name: fields[name] for name in edits.HIDING if fields[name] != edits.OPEN[name]}
        text = Text(key, fields["title"], body_of(fields), source, source_id, fields["locale"], hiding)
        texts.append(text)
        if fields["imported_digests"].get("key") not in (None, "", edits.digest(key)):
            renamed[fields["imported_digests"]["key"]] = text
    return texts, renamed


def body_of(fields: Mapping[str, Any]) -> str:
    return edits.tidy_body(fields.get("body", "")).strip() or "\n".join(fields.get("examples", []))


def _undo_edits(fields: dict[str, Any]) -> None:
    """Undoes an admin's edits, so that a rewritten article still resembles its file."""
    imported = fields["imported_digests"]
    changed = edits.edited({name: fields[name] for name in COMPARED}, imported)
    if wanted := [name for name in changed if imported[name]]:
        for version in Article.history.filter(id=fields["id"]).values(*wanted):
            then = edits.digests(version)
            fields |= {name: version[name] for name in wanted if then[name] == imported[name]}
