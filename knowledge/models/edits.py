"""Tells an admin's edits from what a file gave, by a digest of each field as it was last imported.

Being edited is worked out and never stored, so no way of writing an article can forget to record it.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Any

from support import files

HIDING = ("audience", "status")
# What an admin can edit. An article's source and its id there always follow the file.
EDITABLE = (
    *("key", "title", "body", "examples", "problem_type", "feature", "category"),
    *(*HIDING, "source_url", "locale"),
)

Digests = dict[str, str]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12] if value else ""


def digests(fields: Mapping[str, Any]) -> Digests:
    # Admin's form drops the first line's indent on any save, which is nobody's edit.
    return {
        name: digest(fields[name].strip() if name == "body" else fields[name])
        for name in EDITABLE
        if name in fields
    }


def edited(fields: Mapping[str, Any], imported: Digests) -> list[str]:
    return [name for name, now in digests(fields).items() if imported.get(name, now) != now]


def written_here() -> Digests:
    """As if an empty article had been imported, so that whatever a person wrote counts as an edit."""
    return {name: "" for name in EDITABLE if name not in HIDING}


def tidy_body(body: str) -> str:
    """The first line keeps its indent, which in Markdown can make it code."""
    return re.sub(r"\A\s*\n", "", files.unix_lines(body).rstrip())
