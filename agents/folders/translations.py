"""Reads and writes translations.yaml, which lists for each language the passages that it has."""

from pathlib import Path

from agents.diagnosis.translations import passages
from agents.diagnosis.translations.actions import clean_language, save_translation
from agents.folders.documents import read_fields
from agents.folders.save import CHANGE_REASON
from agents.models import Translation
from agents.models.translations import digest_of, tidied
from support.errors import Refused
from support.file_errors import ErrorReport, refused_at
from support.models import Product
from support.rows import Row

IS_UNUSED = (
    "No step, tool or article's title has exactly these words, so this translation is not used. "
    "A step's entry needs its text, each of its answers and its help."
)
IS_CORRECTED = "This translation keeps what was edited in Admin. Use --overwrite for the file's version."


def save_translations(path: Path, product: Product, report: ErrorReport, *, overwrite: bool) -> None:
    file, in_use = read_fields(path), _digests_in_use(product)
    by_admins = product.translations.filter(author=Translation.Author.ADMIN)
    corrected = {} if overwrite else {(each.language, each.digest): each.words for each in by_admins}
    for name in file:
        with report.collect():
            language, entries = _read_language(file, name)
            for entry in entries:
                with report.collect():
                    words = {tidied(original): tidied(entry.text(original)) for original in entry}
                    digest = digest_of(list(words))
                    if digest not in in_use:
                        report.warn(entry.place, IS_UNUSED)
                    if corrected.get((language, digest), words) != words:
                        report.warn(entry.place, IS_CORRECTED)
                        continue
                    with refused_at(entry.place):
                        save_translation(
                            product=product, language=language, words=words, actor=None, reason=CHANGE_REASON
                        )


def _read_language(file: Row, name: str) -> tuple[str, list[Row]]:
    entries = file[name] or []
    with refused_at(file.place_of(name)):
        if not (isinstance(entries, list) and all(isinstance(entry, Row) for entry in entries)):
            raise Refused(f"{name} must be a list, and each entry a set of “original: translation” fields.")
        return clean_language(name), entries


def translation_fields(product: Product) -> dict[str, list[dict[str, str]]]:
    """Leaves out those that failed their check, and those whose original has been edited since."""
    fields: dict[str, list[dict[str, str]]] = {}
    rows = product.translations.filter(error="")
    in_use = _digests_in_use(product) if rows else set()
    for row in sorted(rows, key=lambda row: (row.language, row.originals)):
        if row.digest in in_use:
            fields.setdefault(row.language, []).append(row.words)
    return fields


def _digests_in_use(product: Product) -> set[str]:
    titles = ([title] for title in product.articles.values_list("title", flat=True).iterator())
    return {*map(digest_of, titles), *(digest_of(passage) for _, passage in passages.in_product(product))}
