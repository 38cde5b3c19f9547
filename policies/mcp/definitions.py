"""What an MCP server says of a tool: its description and its schemas. All of it is data."""

import json
from collections.abc import Collection, Iterable
from typing import Any

from policies import results
from support import limits

# It holds FIELDS. Where the server has nothing usable under a name, it holds only an "error".
Definition = dict[str, Any]

FIELDS = ("description", "inputSchema", "outputSchema")
LONGEST_NAME = 200
LONGEST_DEFINITION = 50_000
NOT_LISTED: Definition = {"error": "The server does not list this tool."}


def by_name(listed: Iterable[dict[str, Any]], *, secrets: Collection[str]) -> dict[str, Definition]:
    """Annotations are left out. They are only the server's hints, and nothing here goes by them."""
    found: dict[str, Definition] = {}
    for entry in listed:
        name = results.storable(entry["name"])[:LONGEST_NAME]
        definition = {field: entry[field] for field in FIELDS if entry.get(field)}
        if name in found:
            found[name] = {"error": "The server lists two tools with this name."}
        elif name != entry["name"] or not name.isprintable() or not name.strip():
            found[name] = {"error": f"A tool's name must be 1 to {LONGEST_NAME} printable characters."}
        elif limits.nested_too_deeply(definition):
            found[name] = {"error": f"Its schema is nested more than {limits.NESTING_LEVELS} levels deep."}
        elif len(json.dumps(definition, ensure_ascii=False)) > LONGEST_DEFINITION:
            found[name] = {
                "error": f"Its description and schemas are over {LONGEST_DEFINITION:,} characters."
            }
        else:
            found[name] = results.storable(definition, secrets=secrets)
    return found


def texts(definition: Definition) -> dict[str, str]:
    """Gives each part by its label, as an admin reads it."""
    parts = {
        "Description": definition.get("description"),
        "Arguments": definition.get("inputSchema"),
        "Result": definition.get("outputSchema"),
    }
    return {label: revealed(_as_text(part)) if part else "" for label, part in parts.items()}


def revealed(text: str) -> str:
    """Spells out the characters that a model would read and a person would not see."""
    return "".join(each if each == "\n" or _is_visible(each) else ascii(each)[1:-1] for each in text)


def _is_visible(character: str) -> bool:
    # Python calls variation selectors printable, though a run of them can hide a sentence.
    is_selector = "\ufe00" <= character <= "\ufe0f" or "\U000e0100" <= character <= "\U000e01ef"
    return character.isprintable() and not is_selector


def _as_text(part: Any) -> str:
    return part if isinstance(part, str) else json.dumps(part, indent=2, sort_keys=True, ensure_ascii=False)
