"""What a page is made of, as it is handed back to the importer. All text is inline Markdown."""

import json
from dataclasses import asdict, dataclass


@dataclass
class Paragraph:
    text: str  # with a newline wherever it wraps; code is as it was typed
    size: float = 0
    left: float = 0
    marker: str = ""  # of a list item: "-" or "2."
    is_bold: bool = False
    is_code: bool = False
    is_running: bool = False  # a header or footer


@dataclass
class Table:
    rows: list[list[str]]  # a merged cell stands in every slot that it covers
    columns: list[tuple[float, float]]  # the left and right edge of each
    size: float
    header_rows: int = 1
    has_bold_header: bool = False


Block = Paragraph | Table


def dump(blocks: list[Block]) -> str:
    return json.dumps([asdict(block) for block in blocks]) if blocks else ""


def load(page: str) -> list[Block]:
    return [Table(**block) if "rows" in block else Paragraph(**block) for block in json.loads(page or "[]")]
