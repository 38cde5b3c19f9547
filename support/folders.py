"""Finds the files of a folder, and skips the clutter that editors and operating systems leave."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote, urlsplit

from support.file_errors import BadFile, Place

CLUTTER = re.compile(
    r"[.#].*|~\$.*|.*(~|\.(bak|orig|swp|tmp)|:Zone\.Identifier)|thumbs\.db|desktop\.ini|__macosx",
    re.IGNORECASE,
)
IMAGES = {".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp"}


def files_under(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Images are left out, since they belong to the articles that show them."""
    if folder.resolve() in parents:
        raise BadFile(Place(folder), "This link leads back to a folder that contains it.")
    for path in children_of(folder):
        if path.is_dir():
            yield from files_under(path, (*parents, folder.resolve()))
        elif path.suffix.lower() not in IMAGES:
            yield path


def children_of(folder: Path) -> list[Path]:
    try:
        return sorted(path for path in folder.iterdir() if not CLUTTER.fullmatch(path.name))
    except OSError as error:
        raise BadFile(Place(folder), f"This cannot be read as a folder: {error.strerror}.") from error


def linked_file(address: str, page: Path, folder: Path) -> Path | None:
    """The file that an address in a page names, if that is inside the folder."""
    with suppress(OSError, ValueError, RuntimeError):
        name, roots = unquote(urlsplit(address).path), [page.parent]
        if name.startswith("/"):
            # The site's root is one of the folders above the page. Generators copy these two folders into it.
            roots = [parent / source for parent in page.parents for source in ("", "static", "public")]
        for root in roots:
            path = (root / name.lstrip("/")).resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file():
                return path
    return None
