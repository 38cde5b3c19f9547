"""An article's pictures. A body shows a stored one as `![words](images/NAME)`."""

import hashlib
import re
from collections.abc import Iterable, Mapping
from datetime import datetime

from knowledge.markup import remarks
from knowledge.models import Article, Image
from support.markdown.pictures import FOLDER, STORED
from support.models import Product

# A picture in Markdown: its words, its address with or without angle brackets, and perhaps a title.
IMAGE = re.compile(
    r"!\[(?P<words>(?:[^\[\]\\\n]|\\.){0,1000}+)\]"
    r"\( *(?:<(?P<bracketed>[^<>\n]*+)>|(?P<address>(?:[^\s()]++|\([^\s()]*+\))++))"
    r"""(?: +(?:"[^"\n]{0,1000}"|'[^'\n]{0,1000}'))? *\)"""
)
BATCH = 10


def name_of(content: bytes, kind: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()[:32]}.{kind}"


def names_in(bodies: Iterable[str]) -> set[str]:
    return {name for body in bodies for name in STORED.findall(body)}


def as_words(body: str) -> str:
    """Replaces each picture with its description, since its address says nothing to search or the model."""
    if "![" not in body:
        return body
    code = remarks.Shelf()  # A sample of Markdown is no picture.
    prose, _ = remarks.remove_comments(body, code)
    # One with no description still leaves a mark, or a table's cell with a tick in it would look empty.
    return code.restore(IMAGE.sub(lambda image: image["words"] or "(picture)", prose))


def store(product: Product, contents: Mapping[str, bytes]) -> None:
    """No page shows a picture until a public article names it, so a preview may store it already."""
    Image.objects.bulk_create(
        [Image(product=product, name=name, content=content) for name, content in contents.items()],
        batch_size=BATCH,
        update_conflicts=True,
        unique_fields=["product", "name"],
        update_fields=["imported_at"],
    )


def delete_unused(product: Product, *, imported_before: datetime) -> None:
    """Deletes the pictures of cancelled imports and skipped rows. Articles' old versions keep theirs."""
    versions = Article.history.filter(product=product, body__contains=f"{FOLDER}/")
    used = names_in(versions.values_list("body", flat=True).iterator())
    old = Image.objects.filter(product=product, imported_at__lt=imported_before)
    for pk, name in old.values_list("pk", "name"):
        if name not in used:
            old.filter(pk=pk).delete()
