from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path

from django.db import transaction
from tqdm import tqdm

from agents.folders.documents import (
    ARTICLES,
    LOGO_FILE,
    PRODUCT_FILE,
    RUNBOOKS,
    SIMULATIONS_FILE,
    TRANSLATIONS_FILE,
    find,
    read_fields,
    read_simulations_text,
)
from agents.folders.front_door import save_logo
from agents.folders.product_file import save_product
from agents.folders.runbooks import save_runbooks
from agents.folders.save import CHANGE_REASON, save_if_changed
from agents.folders.translations import save_translations
from agents.models import SimulationFile
from agents.tools import dependents
from knowledge import images
from knowledge.embedding import Embedder
from knowledge.importing import changes, matching
from knowledge.importing.changes import Change
from knowledge.importing.merging import Choice
from knowledge.models import Embedding, Revision
from knowledge.readers import Entry, read_articles
from knowledge.readers.images import Gatherer
from policies.models import Tool
from support.file_errors import BadFile, ErrorReport, Place
from support.folders import files_under
from support.models import Product
from support.rows import Row


@dataclass(frozen=True)
class Loaded:
    """The first counts are of articles. `kept` are those that the product has and the folder does not."""

    product: Product
    added: int
    changed: int
    unchanged: int
    kept: int
    warnings: list[str]
    runbooks: int


def load_product(
    folder: Path, embedder: Embedder | None = None, *, overwrite: bool = False, publish: bool = False
) -> Loaded:
    """Stores the whole folder, or raises Refused with every error found and stores nothing.

    With an embedder the articles arrive with their vectors, so that a running desk never waits for them.
    `overwrite` replaces what admins edited, and `publish` shows what they hid, wherever the files differ.
    """
    choice = Choice(overwrites=overwrite, publishes=publish, is_folder=True)
    product_file = find(folder, *PRODUCT_FILE)
    if product_file is None:
        raise BadFile(Place(folder), "There is no product.yaml in this folder.")
    report, pictures = ErrorReport(), Gatherer()
    entries = _read_articles(folder, report, pictures)

    embeddings = {}
    if embedder:
        # A dry run comes first. Embedding takes minutes: too long for a transaction, or to wait for an error.
        with transaction.atomic():
            product, _ = _save_settings(product_file, report)
            transaction.set_rollback(True)
        expected = _plan(entries, product, choice, report)
        progress = tqdm(expected, total=len(entries), unit=" articles", delay=2, disable=None)
        embeddings = {change.entry.key: changes.embed(change, embedder) for change in progress}

    with transaction.atomic():
        product, runbooks = _save_settings(product_file, report)
        images.store(product, pictures.contents)
        planned = _save_articles(entries, embeddings, product, choice, report)
        kept = product.articles.count() - len(planned)
        if translations := find(folder, *TRANSLATIONS_FILE):  # They may be of the articles' titles.
            save_translations(translations, product, report, overwrite=overwrite)
            report.refuse_if_any()
    for tool in product.tools.all():
        for warning in dependents.unknown_problem_types(tool).values():
            report.warn(Place(product_file), warning)
    needed = [change for change in planned if change.is_needed]
    added = sum(change.old is None for change in needed)
    changed, unchanged = len(needed) - added, len(planned) - len(needed)
    return Loaded(product, added, changed, unchanged, kept, report.warnings, runbooks)


def _read_articles(folder: Path, report: ErrorReport, pictures: Gatherer) -> list[Entry]:
    articles = find(folder, ARTICLES)
    paths = files_under(articles) if articles else []
    entries = read_articles(paths, report, root=articles, pictures=pictures)
    if not entries:
        report.warn(Place(folder / ARTICLES), "There are no articles here.")
    return entries


def _save_settings(product_file: Path, report: ErrorReport) -> tuple[Product, int]:
    """Saves all but the articles. Returns the product and the number of runbooks."""
    runbooks = find(product_file.parent, RUNBOOKS)
    with report.collect():
        earlier_tools = Tool.objects.in_bulk()
        product = save_product(read_fields(product_file), report)
        count = save_runbooks(files_under(runbooks) if runbooks else [], product, report)
        _save_simulations(find(product_file.parent, *SIMULATIONS_FILE), product)
        if logo := find(product_file.parent, *LOGO_FILE):
            save_logo(logo, product)
        # This comes last, because the folder may change a tool and its runbooks together.
        for tool in product.tools.filter(pk__in=earlier_tools):
            for error in dependents.broken_by(earlier_tools[tool.pk], tool):
                report.add(Place(product_file), error)
    report.refuse_if_any()
    return product, count


def _save_simulations(path: Path | None, product: Product) -> None:
    """The text is checked only when it is run, so that a dump loads even if it names a deleted tool."""
    if path:
        file = SimulationFile.objects.filter(product=product).first() or SimulationFile(product=product)
        save_if_changed(file, Row(Place(path)), text=read_simulations_text(path))


def _save_articles(
    entries: list[Entry],
    embeddings: Mapping[str, Embedding | None],
    product: Product,
    choice: Choice,
    report: ErrorReport,
) -> list[Change]:
    Revision.advance(product.pk)  # Its lock keeps edits out between the comparison and the write.
    for entry in changes.new_categories(entries, product):
        report.warn(entry.place, f"The category “{entry.fields['category']}” is new, and was added.")
    planned = list(_plan(entries, product, choice, report))
    for change in planned:
        change.embedding = embeddings.get(change.entry.key)
        for warning in _warnings(change, choice):
            report.warn(change.entry.place, f"“{change.entry.key}” {warning}")
    changes.save(changes=planned, product=product, actor=None, reason=CHANGE_REASON)
    return planned


def _plan(entries: list[Entry], product: Product, choice: Choice, report: ErrorReport) -> Iterator[Change]:
    matched = matching.match(entries, product, report, is_folder=True)
    report.refuse_if_any()
    return changes.compare(list(matched.values()), product, choices=repeat(choice))


def _warnings(change: Change, choice: Choice) -> Iterator[str]:
    if change.publishes:
        yield "was hidden from customers, and is now published."
    kept = [name for name in change.merge.edited if name not in change.merge.taken]
    if kept:
        yield f"keeps what was edited in Admin: {', '.join(kept)}. Use --overwrite for the file's version."
    if change.merge.hidden and not change.old:
        if not choice.publishes:
            yield "is hidden, because it may be an edition or a translation of a hidden article."
    elif set(change.merge.hidden) - set(change.merge.taken):
        yield "stays hidden from customers. Use --publish to show it as the file does."
    if change.entry.lookalike and not change.old:
        yield f"was added as another article than “{change.entry.lookalike}”, because its text differs."
