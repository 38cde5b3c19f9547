"""Tells an admin's edits from what a file gave, by a digest of each field as it was last imported.

Being edited is worked out and never stored, so no way of writing an article can forget to record it.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Mapping
from typing import Any

from support.decoding import unix_lines

OPEN = {"audience": "public", "status": "validated"}  # any other value hides an article
HIDING = tuple(OPEN)
# What an admin can edit. An article's source and its id there always follow the file.
EDITABLE = (
    *("key", "title", "body", "examples", "problem_type", "feature", "category"),
    *(*HIDING, "source_url", "locale"),
)

# In a dump's front matter: the digests of the fields that an admin had set when it was written.
DUMPED = "dumped"

Digests = dict[str, str]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12] if value else ""


def digests(fields: Mapping[str, Any]) -> Digests:
    return {name: digest(_compared(name, fields[name])) for name in EDITABLE if name in fields}


def edited(fields: Mapping[str, Any], imported: Digests) -> list[str]:
    return [name for name, now in digests(fields).items() if imported.get(name, now) != now]


def written_here() -> Digests:
    """The digests of an empty import, so that whatever a person wrote counts as an edit."""
    return {name: "" for name in EDITABLE if name not in HIDING}


def write_dumped(fields: Mapping[str, Any], imported: Digests) -> str:
    """A dump starts from the admin's edits, so a later change to its file may replace them."""
    return " ".join(
        f"{name}={now}"
        for name, now in digests(fields).items()
        if now != imported.get(name, digest(OPEN.get(name, fields[name])))
    )


def read_dumped(fields: Mapping[str, Any]) -> Digests:
    return dict(re.findall(r"\b([a-z_]{1,20})=(\w*)", fields.get(DUMPED, "")))


def tidy_body(body: str) -> str:
    """The first line keeps its indent, which in Markdown can make it code."""
    return re.sub(r"\A\s*\n", "", unix_lines(body).rstrip())


def folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).lower()


def _compared(name: str, value: Any) -> Any:
    if name == "body":  # Admin's form drops the first line's indent on any save, which is nobody's edit
        return unix_lines(value).strip()
    return folded(value) if name == "category" else value
