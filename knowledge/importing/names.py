"""What the name of a file or a heading says of its subject, whichever copy or edition it is."""

import re
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from knowledge.models.edits import folded

# What browsers and file managers add to the name of a second copy.
COPY = re.compile(r"^(\(\d+\)/|copy of )|( ?\(\d+\)|( -)? copy( \d+)?)(?=\.\w+($|#))")
MONTH = (
    "jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?"
    "|nov(ember)?|dec(ember)?"
)
EDITION = re.compile(
    r"\b((v|version|rev|revision|edition|release)\W{0,2}\d+(\.\d+)*|\d+(\.\d+)+|\w{1,20} edition"
    rf"|(19|20)\d\d(\W?\d\d){{0,4}}|(\d\d? )?({MONTH})( \d\d?)?|new|old|updated?|revised|final|latest)\b"
)
COMMON = re.compile(
    r"((the|user|product|quick|general) )?(overview|introduction|intro|index|readme|home|about|welcome|faqs?"
    r"|manual|guide|handbook|help|docs|documentation|getting started|start|quickstart|setup|install(ation)?"
    r"|configuration|settings|usage|reference|troubleshooting|notes|summary|untitled)"
)
HEADLINE = re.compile(r"[#* ]{0,8}(\w[^\n:|]{0,100}(?<![.!?,;]))\n")


class Parts(NamedTuple):
    folders: tuple[str, ...]
    file: tuple[str, ...]
    sheet: tuple[str, ...]


@lru_cache(maxsize=1024)
def origin_of(source: str) -> str:
    return COPY.sub("", folded(source))


def subject_of(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+(?:\+\+|#)?", EDITION.sub(" ", folded(name).replace("_", " "))))


def headline_of(body: str) -> str:
    """The body's first line, if that reads like a heading."""
    return found[1] if (found := HEADLINE.match(body)) else ""


@lru_cache(maxsize=1024)
def path_of(origin: str) -> Parts:
    file, sheet = re.split(r"(?<=\.xlsx)#", origin, maxsplit=1) if ".xlsx#" in origin else (origin, "")
    path = PurePosixPath(file)
    return Parts(subject_of(str(path.parent)), subject_of(path.stem), subject_of(sheet))


def paths_agree(origin: str, other: str) -> bool:
    """A part that one of them lacks says nothing: a browser sends no folders, and a CSV has no sheets."""
    parts = zip(path_of(origin), path_of(other), strict=True)
    return all(ours == theirs or not (ours and theirs) for ours, theirs in parts)
