"""Gathers the pictures that an article's file embeds, or that lie beside it."""

import io
import re
from contextlib import suppress
from pathlib import Path

from w3lib.url import parse_data_uri

from knowledge import images
from support import folders, pictures
from support.file_errors import ErrorReport, Place
from support.markdown.pictures import FOLDER, REMOTE, STORED

MOST_BYTES = 10 * 2**20
LEFT_OUT = (
    f"Some pictures are missing from the import, or are not PNG, JPEG, GIF or WebP files of up to "
    f"{MOST_BYTES // 2**20} MB. Articles show their descriptions instead."
)


class Gatherer:
    """Holds each picture once, however many articles show it."""

    def __init__(self) -> None:
        self.contents: dict[str, bytes] = {}  # by name
        self._names: dict[Path, str] = {}

    def gather(self, body: str, place: Place, folder: Path, report: ErrorReport) -> str:
        """The body, with the addresses that its pictures will have once they are stored."""

        def readdressed(image: re.Match[str]) -> str:
            address = image["address"] or image["bracketed"]
            if REMOTE.match(address):
                return image[0]
            if name := self._find(address, place.file, folder):
                return f"![{image['words']}]({FOLDER}/{name})"
            if not STORED.fullmatch(address):
                report.warn(place, LEFT_OUT)
            return image["words"] if _is_embedded(address) else image[0]

        return images.IMAGE.sub(readdressed, body)

    def _find(self, address: str, file: Path, folder: Path) -> str:
        with suppress(OSError, ValueError):
            if _is_embedded(address):
                return self._keep(parse_data_uri(address).data)
            path = folders.linked_file(address, file, folder)
            if path and path.stat().st_size <= MOST_BYTES:
                if path not in self._names:
                    self._names[path] = self._keep(path.read_bytes())
                return self._names[path]
        return ""

    def _keep(self, content: bytes) -> str:
        """The picture's name, or nothing if it is not one that we can show."""
        kind = pictures.kind_of(io.BytesIO(content))
        if not kind or len(content) > MOST_BYTES:
            return ""
        name = images.name_of(content, kind)
        self.contents[name] = content
        return name


def _is_embedded(address: str) -> bool:
    return address[:5].lower() == "data:"
