"""Finds the parts of a product folder."""

from pathlib import Path

from support.file_errors import BadFile, Place
from support.folders import children_of

PRODUCT_FILE = ("product.yaml", "product.yml")
ARTICLES = "articles"
RUNBOOKS = "runbooks"


def find(folder: Path, *names: str) -> Path | None:
    """The entry with one of these names, in any case."""
    found = [path for path in children_of(folder) if path.name.lower() in names]
    if len(found) > 1:
        raise BadFile(Place(folder), f"Both {found[0].name} and {found[1].name} are here. Keep one.")
    return found[0] if found else None
