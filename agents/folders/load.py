from dataclasses import dataclass, replace
from pathlib import Path

from django.db import transaction

from agents.folders import layout
from agents.folders.documents import read_fields
from agents.folders.product_file import find_or_add_category, save_product
from agents.folders.runbooks import save_runbooks
from agents.folders.saving import CHANGE_REASON
from knowledge.models import Article, Audience
from knowledge.readers import FIELDS, Entry, article_fields, read_articles
from support.models import Category, Product
from support.problems import BadFile, Place, Problems

BATCH = 500


@dataclass(frozen=True)
class Loaded:
    """The first counts are of articles. `kept` are those that the product has and the folder does not."""

    product: Product
    added: int
    changed: int
    unchanged: int
    kept: int
    warnings: list[str]
    runbooks: int = 0


def load_product(folder: Path) -> Loaded:
    """Stores the whole folder, or raises Refused with every fault found and stores nothing."""
    product_file = layout.find(folder, *layout.PRODUCT_FILE)
    if product_file is None:
        raise BadFile(Place(folder), "There is no product.yaml in this folder.")
    problems = Problems()
    entries = _read_articles(folder, problems)
    runbooks = layout.find(folder, layout.RUNBOOKS)

    with transaction.atomic():
        with problems.collect():
            product = save_product(read_fields(product_file), problems)
            _attach(entries, product, problems)
            count = save_runbooks(layout.files_under(runbooks) if runbooks else [], product, problems)
        problems.refuse_if_any()
        return replace(_save_articles(entries, product, problems), runbooks=count)


def _read_articles(folder: Path, problems: Problems) -> list[Entry]:
    articles = layout.find(folder, layout.ARTICLES)
    entries = read_articles(layout.files_under(articles), problems) if articles else []
    if not entries:
        problems.warn(Place(folder / layout.ARTICLES), "There are no articles here.")
    return entries


def _attach(entries: list[Entry], product: Product, problems: Problems) -> None:
    categories: dict[str, Category | None] = {"": None}
    for entry in entries:
        if entry.category not in categories:
            categories[entry.category], added = find_or_add_category(product, entry.category, entry.place)
            if added:
                problems.warn(entry.place, f"The category “{entry.category}” is new, and was added.")
        entry.article.product = product
        entry.article.category = categories[entry.category]


def _save_articles(entries: list[Entry], product: Product, problems: Problems) -> Loaded:
    stored = {article.key: article for article in product.articles.select_related("category")}
    added, changed = [], []
    for entry in entries:
        old = stored.pop(entry.article.key, None)
        if old is None:
            added.append(entry.article)
        elif article_fields(old) != article_fields(entry.article):
            changed.append(entry.article)
            if _is_published(entry.article) and not _is_published(old):
                problems.warn(entry.place, f"“{old.key}” was hidden from customers, and is now published.")

    if added or changed:
        Article.objects.bulk_create(
            added + changed,
            batch_size=BATCH,
            update_conflicts=True,
            unique_fields=["product", "key"],
            update_fields=[*(name for name in FIELDS if name != "key"), "updated_at"],
        )
        for articles, update in ((added, False), (changed, True)):
            Article.history.bulk_history_create(
                articles, batch_size=BATCH, update=update, default_change_reason=CHANGE_REASON
            )
    unchanged = len(entries) - len(added) - len(changed)
    return Loaded(product, len(added), len(changed), unchanged, kept=len(stored), warnings=problems.warnings)


def _is_published(article: Article) -> bool:
    return (article.audience, article.status) == (Audience.PUBLIC, Article.Status.VALIDATED)
