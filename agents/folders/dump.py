import shutil
from itertools import count
from pathlib import Path
from typing import Any

import yaml
from django.utils.text import slugify

from agents.folders import layout
from agents.folders.product_file import product_fields
from knowledge.models import Article
from knowledge.readers import article_fields
from support.errors import Refused
from support.models import Product


def dump_product(product: Product, folder: Path) -> int:
    """Writes a folder that loads back as this product, and returns the number of articles."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if taken := layout.find(folder, *layout.PRODUCT_FILE) or layout.find(folder, layout.ARTICLES):
            raise Refused(f"{taken} already exists, and is never overwritten. Move it, or name a new folder.")
        return _write_whole(product, folder)
    except OSError as error:
        raise Refused(f"{folder} cannot be written: {error.strerror}.") from error


def _write_whole(product: Product, folder: Path) -> int:
    articles, product_file = folder / layout.ARTICLES, folder / layout.PRODUCT_FILE[0]
    articles.mkdir()
    try:
        names: set[str] = set()
        for article in product.articles.select_related("category").iterator():
            _create(articles / _file_name(article.key, names), _as_markdown(article))
        # Last, so that a dump that was cut short cannot be loaded.
        _create(product_file, _as_yaml(product_fields(product)))
    except BaseException:
        shutil.rmtree(articles)
        raise
    return len(names)


def _file_name(key: str, taken: set[str]) -> str:
    """Plain lower-case ASCII, which is safe on any file system. The front matter holds the real key."""
    stem = slugify(key.replace("/", " "))[:100] or "article"
    candidates = (f"{stem}.md" if number == 1 else f"{stem}-{number}.md" for number in count(1))
    name = next(name for name in candidates if name not in taken)
    taken.add(name)
    return name


def _as_markdown(article: Article) -> str:
    fields = article_fields(article)
    body = fields.pop("body")
    defaults = article_fields(Article(problem_type=article.key))
    front_matter = {name: value for name, value in fields.items() if value != defaults[name]}
    return f"---\n{_as_yaml(front_matter)}---\n\n{body}\n"


class _Dumper(yaml.SafeDumper):
    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, str):
            # Only double quotes carry every kind of line break back unchanged.
            return self.represent_scalar(
                "tag:yaml.org,2002:str", str(data), None if data.isprintable() else '"'
            )
        return super().represent_data(data)


def _as_yaml(fields: dict[str, Any]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=float("inf"))


def _create(path: Path, text: str) -> None:
    with path.open("x", encoding="utf-8", newline="\n") as file:
        file.write(text)
