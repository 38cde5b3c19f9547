"""Reads a PDF's text in a process of its own, since a small file can take hours or gigabytes."""

import io
import json
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name

SECONDS = 10
MEMORY_BYTES = 2**30
ENCRYPTED = "The PDF needs a password."
BROKEN = "The PDF is damaged, or too complex to read."
TOO_SLOW = "The PDF takes too long to read."
NO_TEXT = "The PDF holds no text. It may be a scan."


class UnreadablePdf(Exception):
    """Its message can be shown to whoever sent the file."""


@dataclass(frozen=True)
class PdfText:
    pages: list[str]  # the first ones: all of them, unless a limit or a damaged page was met
    page_count: int

    @property
    def is_whole(self) -> bool:
        return len(self.pages) == self.page_count


def read_pdf(content: bytes, *, most_pages: int, seconds: float = SECONDS, reader: str = "") -> PdfText:
    """`reader` names a function, as `module:name`, to use in place of `_plain_text`.

    In place of the number of pages, it may yield why it refuses the file.
    """
    command = [sys.executable, "-P", __file__, str(most_pages), reader]
    try:
        output = subprocess.run(command, input=content, capture_output=True, timeout=seconds).stdout
        error = BROKEN
    except subprocess.TimeoutExpired as late:
        output, error = late.stdout or b"", TOO_SLOW
    # The last line is dropped, because a killed process may have left it unfinished.
    match [json.loads(line) for line in output.split(b"\n")[:-1]]:
        case [str(refusal)]:
            raise UnreadablePdf(refusal)
        case [None]:
            raise UnreadablePdf(ENCRYPTED)
        case [page_count, *pages] if any(page.strip() for page in pages):
            return PdfText(pages, page_count)
        case [page_count, *pages] if len(pages) == min(page_count, most_pages):
            raise UnreadablePdf(NO_TEXT)
    raise UnreadablePdf(error)


def _plain_text(content: bytes, most_pages: int) -> Iterator[int | str | None]:
    """Yields the number of pages (None if they are locked), then the text of each.

    Anyone can attach a file, so no native code parses it. PDFium's plain text also gives some pages that a
    browser printed as one letter to a line, and pdfminer takes twice as long.
    """
    from pypdf import PdfReader

    reader = PdfReader(io.BytesIO(content))
    # Many are encrypted only to forbid editing, and open with no password.
    if reader.is_encrypted and not reader.decrypt(""):
        yield None
        return
    yield len(reader.pages)
    for page in reader.pages[:most_pages]:
        yield page.extract_text()


def _print_pages(most_pages: int, reader: str) -> None:
    """Prints a line of JSON for each item that the reader yields."""
    import resource

    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    sys.path.insert(0, str(Path(__file__).parents[1]))  # The reader comes from this copy of the project.
    read = resolve_name(reader) if reader else _plain_text
    for item in read(sys.stdin.buffer.read(), most_pages):
        print(json.dumps(item), flush=True)


if __name__ == "__main__":
    _print_pages(int(sys.argv[1]), sys.argv[2])
