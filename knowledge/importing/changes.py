"""What a file's entries would do to a product's articles, and the bulk write that does it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from knowledge import vectors
from knowledge.embedding import Embedder
from knowledge.models import Article, Audience, Embedding
from knowledge.readers import FIELDS, Entry, article_fields
from support.models import Category, Product, User

BATCH = 500


@dataclass
class Change:
    entry: Entry
    old: Article | None
    new: Article  # unsaved, and with no category until it is saved
    category: str
    differences: list[str]  # the names of the fields, if there is an old article
    embedding: Embedding | None = None

    @property
    def is_needed(self) -> bool:
        return self.old is None or bool(self.differences)

    @property
    def publishes(self) -> bool:
        return self.old is not None and _is_published(self.new) and not _is_published(self.old)


def match_titles(entries: Sequence[Entry], product: Product) -> list[Entry]:
    """A row with no key means the article with its title, or a staff article would get a public twin."""
    stored = dict(product.articles.values_list("key", "title"))
    unclaimed = defaultdict(list)
    for key in sorted(stored.keys() - {entry.key for entry in entries}):
        unclaimed[folded(stored[key])].append(key)

    def matched(entry: Entry) -> Entry:
        keys = unclaimed[folded(entry.fields["title"])]
        if keys and "key" not in entry.fields and entry.key not in stored:
            return replace(entry, key=keys.pop(0))
        return entry

    return [matched(entry) for entry in entries]


def compare(
    entries: Sequence[Entry], product: Product, defaults: Mapping[str, str] | None = None
) -> Iterator[Change]:
    """`defaults` are for new articles. A stored one keeps every field that its entry leaves out."""
    blank = article_fields(Article(**defaults or {}))
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        found = product.articles.filter(key__in=[entry.key for entry in batch]).select_related("category")
        stored = {article.key: article for article in found}
        for entry in batch:
            old = stored.get(entry.key)
            before = article_fields(old) if old else blank
            after: dict[str, Any] = before | entry.fields | {"key": entry.key}
            after["problem_type"] = after["problem_type"] or entry.key
            if folded(after["category"]) == folded(before["category"]):
                after["category"] = before["category"]
            differences = [name for name in FIELDS if old and before[name] != after[name]]
            category = after.pop("category")
            yield Change(entry, old, Article(product=product, **after), category, differences)


def embed(change: Change, embedder: Embedder | None) -> Embedding | None:
    """Drafts too, or validating a thousand of them would hold up the next ticket."""
    if embedder and change.is_needed:
        return vectors.embed_ahead(change.new, replacing=change.old, embedder=embedder)
    return None


def save(*, changes: Sequence[Change], product: Product, actor: User | None, reason: str) -> None:
    """In the transaction that compared them, with the product's revision locked. A command has no actor."""
    changes = [change for change in changes if change.is_needed]
    if not changes:
        return
    categories = {folded(category.name): category for category in product.categories.all()}
    for change in changes:
        if change.category and folded(change.category) not in categories:
            category = categories[folded(change.category)] = Category(product=product, name=change.category)
            category._history_user, category._change_reason = actor, reason  # type: ignore[attr-defined]
            category.save()
        change.new.category = categories.get(folded(change.category))
    Article.objects.bulk_create(
        [change.new for change in changes],
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["product", "key"],
        update_fields=[*(name for name in FIELDS if name != "key"), "updated_at"],
    )
    for is_update in (False, True):
        articles = [change.new for change in changes if bool(change.old) == is_update]
        Article.history.bulk_history_create(
            articles, batch_size=BATCH, update=is_update, default_user=actor, default_change_reason=reason
        )
    for change in changes:
        if change.embedding:
            change.embedding.article_id = change.new.pk
    vectors.store(change.embedding for change in changes if change.embedding)


def new_categories(entries: Sequence[Entry], product: Product) -> list[Entry]:
    """The first entry to name each category that the product lacks."""
    known = {"", *(folded(category.name) for category in product.categories.all())}
    first: dict[str, Entry] = {}
    for entry in entries:
        first.setdefault(folded(entry.fields.get("category", "")), entry)
    return [entry for name, entry in first.items() if name not in known]


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower()


def _is_published(article: Article) -> bool:
    return (article.audience, article.status) == (Audience.PUBLIC, Article.Status.VALIDATED)
