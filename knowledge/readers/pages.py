"""What the readers of files that are one article each have in common."""

import re
from pathlib import Path

from support.file_errors import Place
from support.rows import Row


def page_row(path: Path, title: str, body: str) -> Row:
    row = Row(Place(path))
    row.put("title", title or title_from_name(path))
    row.put("body", body)
    return row


def title_from_name(path: Path) -> str:
    name = " ".join(re.split(r"[-_\s]+", path.stem)).strip()
    return name[:1].upper() + name[1:]
