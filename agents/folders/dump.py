import shutil
from itertools import chain, count
from pathlib import Path
from typing import Any

import yaml
from django.utils.text import slugify

from agents.folders.documents import (
    ARTICLES,
    LITERAL,
    LOGO_FILE,
    PRODUCT_FILE,
    RUNBOOKS,
    SIMULATIONS_FILE,
    TRANSLATIONS_FILE,
    find,
)
from agents.folders.product_file import product_fields
from agents.folders.runbooks import runbook_fields
from agents.folders.translations import translation_fields
from agents.models import SimulationFile
from knowledge import images
from knowledge.models import Article, Image, edits
from support.branding import logos
from support.errors import Refused
from support.models import Product


def dump_product(product: Product, folder: Path) -> int:
    """Writes a folder that loads back as this product, and returns the number of articles."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        optional = _optional_files(product)
        for name in chain(PRODUCT_FILE, [ARTICLES, RUNBOOKS], *optional):
            if taken := find(folder, name):
                advice = "Move it, or name a new folder."
                raise Refused(f"{taken} already exists, and is never overwritten. {advice}")
        return _write_whole(product, optional, folder)
    except OSError as error:
        raise Refused(f"{folder} cannot be written: {error.strerror}.") from error


def _optional_files(product: Product) -> dict[tuple[str, ...], bytes]:
    """Maps the names that a file may have to its content. It is written under the first."""
    files: dict[tuple[str, ...], bytes] = {}
    if simulations := SimulationFile.objects.filter(product=product).first():
        files[SIMULATIONS_FILE] = simulations.text.encode()
    if logo := logos.stored(product):
        files[LOGO_FILE] = logo
    if translations := translation_fields(product):
        files[TRANSLATIONS_FILE] = _as_yaml(translations).encode()
    return files


def _write_whole(product: Product, optional: dict[tuple[str, ...], bytes], folder: Path) -> int:
    articles, runbooks = folder / ARTICLES, folder / RUNBOOKS
    names: set[str] = set()
    try:
        articles.mkdir()
        for article in product.articles.select_related("category").iterator():
            _create(articles / _file_name(article.key, ".md", names), _as_markdown(article))
        written = len(names)
        _write_images(product, articles / images.FOLDER)
        for runbook in product.runbooks.all():
            runbooks.mkdir(exist_ok=True)
            _create(runbooks / _file_name(runbook.key, ".yaml", names), _as_yaml(runbook_fields(runbook)))
        for (name, *_), content in optional.items():
            with (folder / name).open("xb") as file:
                file.write(content)
        # This is written last, so that a dump that was cut short cannot be loaded.
        _create(folder / PRODUCT_FILE[0], _as_yaml(product_fields(product)))
    except BaseException:
        for ours in (articles, runbooks):
            shutil.rmtree(ours, ignore_errors=True)
        for name, *_ in optional:
            (folder / name).unlink(missing_ok=True)
        raise
    return written


def _write_images(product: Product, folder: Path) -> None:
    shown = images.names_in(product.articles.values_list("body", flat=True).iterator())
    for image in Image.objects.filter(product=product).iterator(images.BATCH):
        if image.name in shown:
            folder.mkdir(exist_ok=True)
            (folder / image.name).write_bytes(image.content)


def _file_name(key: str, suffix: str, taken: set[str]) -> str:
    """The name is lower-case ASCII, which is safe on any file system. The file holds the real key."""
    stem = slugify(key.replace("/", " "))[:100] or "untitled"
    candidates = (f"{stem}{suffix}" if number == 1 else f"{stem}-{number}{suffix}" for number in count(1))
    name = next(name for name in candidates if name not in taken)
    taken.add(name)
    return name


def _as_markdown(article: Article) -> str:
    """Writes every field, since a load leaves alone those that a file does not give."""
    fields = article.as_fields()
    fields[edits.DUMPED] = edits.write_dumped(fields, article.imported_digests) or "unedited"
    body = fields.pop("body")
    return f"---\n{_as_yaml(fields)}---\n\n{body}\n"


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str):
            # Only double quotes carry every kind of line break back unchanged.
            is_plain = data.isprintable() and not LITERAL.fullmatch(data)
            return self.represent_scalar("tag:yaml.org,2002:str", str(data), None if is_plain else '"')
        return super().represent_data(data)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _as_yaml(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=float("inf"))


def _create(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)
