"""Finds the parts of a product folder among whatever else people and their editors leave there."""

import re
from collections.abc import Iterator
from pathlib import Path

from support.problems import BadFile, Place

PRODUCT_FILE = ("product.yaml", "product.yml")
ARTICLES = "articles"
RUNBOOKS = "runbooks"

CLUTTER = re.compile(
    r"[.#].*|~\$.*|.*(~|\.(bak|orig|swp|tmp)|:Zone\.Identifier)|thumbs\.db|desktop\.ini|__macosx",
    re.IGNORECASE,
)
IMAGES = {".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


def find(folder: Path, *names: str) -> Path | None:
    """The entry with one of these names, in any case."""
    found = [path for path in _entries(folder) if path.name.lower() in names]
    if len(found) > 1:
        raise BadFile(Place(folder), f"Both {found[0].name} and {found[1].name} are here. Keep one.")
    return found[0] if found else None


def files_under(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    if folder.resolve() in parents:
        raise BadFile(Place(folder), "This link leads back to a folder that contains it.")
    for path in _entries(folder):
        if path.is_dir():
            yield from files_under(path, (*parents, folder.resolve()))
        elif path.suffix.lower() not in IMAGES:
            yield path


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not CLUTTER.fullmatch(path.name))
    except OSError as error:
        raise BadFile(Place(folder), f"This cannot be read as a folder: {error.strerror}.") from error
