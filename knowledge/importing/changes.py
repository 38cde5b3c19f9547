"""What a file's entries would do to a product's articles, and the bulk write that does it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

from django.utils.functional import cached_property

from knowledge import vectors
from knowledge.embedding import Embedder
from knowledge.importing.merging import Choice, Merge, merge, merge_new
from knowledge.models import Article, Embedding, edits
from knowledge.models.edits import folded
from knowledge.readers import Entry
from support.models import Category, Product, User

BATCH = 500
# These fields say where an article came from. A change to them alone is no change to the article.
RECORDS = ("source", "source_id", "imported_digests")


@dataclass
class Change:
    entry: Entry
    old: Article | None
    product: Product
    merge: Merge
    embedding: Embedding | None = None

    @cached_property
    def new(self) -> Article:
        """The article after the change. It is unsaved, and gets its category when it is saved."""
        values = {name: value for name, value in self.merge.fields.items() if name != "category"}
        return Article(product=self.product, imported_digests=self.merge.digests, **values)

    @property
    def category(self) -> str:
        return self.merge.fields["category"]

    @property
    def is_needed(self) -> bool:
        return self.old is None or bool(self.merge.taken)

    @property
    def changes_records(self) -> bool:
        records = self.merge.fields | {"imported_digests": self.merge.digests}
        return any(getattr(self.old, name, None) != records[name] for name in RECORDS)

    @property
    def publishes(self) -> bool:
        return self.old is not None and not _is_published(self.old) and _is_published(self.new)


def compare(
    entries: Sequence[Entry],
    product: Product,
    defaults: Mapping[str, str] | None = None,
    choices: Iterable[Choice] | None = None,
) -> Iterator[Change]:
    """`defaults` are for new articles. `choices` has one for each entry."""
    blank, each_choice = Article(**defaults or {}).as_fields(), iter(choices or repeat(Choice()))
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        found = product.articles.filter(key__in=[entry.key for entry in batch]).select_related("category")
        stored = {article.key: article for article in found}
        for entry, choice in zip(batch, each_choice, strict=False):
            if old := stored.get(entry.key):
                yield Change(entry, old, product, merge(old, entry.fields, choice))
            else:
                yield Change(entry, None, product, merge_new(blank, entry.key, entry.fields, choice))


def embed(change: Change, embedder: Embedder | None) -> Embedding | None:
    """Drafts are embedded too, or validating a thousand of them would hold up the next ticket."""
    if embedder and change.is_needed:
        return vectors.embed_ahead(change.new, replacing=change.old, embedder=embedder)
    return None


def save(*, changes: Sequence[Change], product: Product, actor: User | None, reason: str) -> None:
    """Call this in the transaction that compared them, with the revision locked. A command has no actor."""
    _upsert([change for change in changes if change.changes_records and not change.is_needed], RECORDS)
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
    _upsert(changes, [*(name for name in edits.EDITABLE if name != "key"), *RECORDS, "updated_at"])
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


def _upsert(changes: Sequence[Change], fields: Sequence[str]) -> None:
    if changes:
        Article.objects.bulk_create(
            [change.new for change in changes],
            batch_size=BATCH,
            update_conflicts=True,
            unique_fields=["product", "key"],
            update_fields=fields,
        )


def _is_published(article: Article) -> bool:
    return all(getattr(article, name) == value for name, value in edits.OPEN.items())
