"""Checks the fields of an HTTP tool. Each function returns the field's first error, or None."""

import math
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2

from policies.arguments import schema_error
from policies.expressions.scope import FROM_THE_SERVER
from policies.placeholders import ARGUMENT
from policies.results import is_list_of_names
from support import limits, outbound

BUILT_IN_KEYS = ("ticket_status", "known_issues", "search_knowledge", "escalate")
LONGEST_TIMEOUT = 60

PLACEHOLDER = re.compile(r"\{([A-Za-z_][\w.-]*)\}")
_OTHER_SYNTAX = re.compile(r"\{[{\s]\s*(customer|ticket|arguments)\.")


def key_error(key: str) -> str | None:
    return f"“{key}” is the key of a built-in tool." if key in BUILT_IN_KEYS else None


def url_error(url: str, schema: Any) -> str | None:
    if not url:
        return "An HTTP tool needs a URL."
    try:
        parts = urlsplit(url)
        if "{" in parts.netloc or url.startswith("{"):
            return "A placeholder cannot stand in the URL's scheme or host."
        if message := outbound.url_error(httpx2.URL(url)) or _placeholder_error(schema, url):
            return message
    except (ValueError, httpx2.InvalidURL) as error:
        return f"This is not a URL: {str(error).rstrip('.')}."
    if stray := re.search(r"[{}#\s]", PLACEHOLDER.sub("", url)):
        return f"The URL cannot contain “{stray[0]}” unless it is percent-encoded."
    for name in PLACEHOLDER.findall(parts.path):
        if name.startswith(ARGUMENT) and not _schema_lists(schema, "required", name):
            return f"{{{name}}} is part of the path, so the schema must list it as required."
    return None


def query_error(query: Any, schema: Any) -> str | None:
    if not isinstance(query, dict):
        return 'The query must be an object, such as {"email": "{customer.email}"}.'
    for name, value in query.items():
        if any(isinstance(item, dict | list) for item in (value if isinstance(value, list) else [value])):
            return f"“{name}” must be text, a number, true, false or a list of those."
    return _placeholder_error(schema, query)


def body_error(body: Any, method: str, schema: Any) -> str | None:
    if body is not None and method == "GET":
        return "A GET request has no body. Use the query, or another method."
    return _placeholder_error(schema, body)


def timeout_error(timeout: int) -> str | None:
    is_usable = timeout in range(1, LONGEST_TIMEOUT + 1)
    return None if is_usable else f"The timeout must be from 1 to {LONGEST_TIMEOUT} seconds."


def keep_error(keep: Any) -> str | None:
    if is_list_of_names(keep) and all(all(path.split(".")) for path in keep):
        return None
    return "The fields to keep must be a list of names or dotted paths, such as plan.name."


def _placeholder_error(schema: Any, template: Any) -> str | None:
    for part in _parts(template):
        if isinstance(part, dict) and any(PLACEHOLDER.search(str(name)) for name in part):
            return "A placeholder can stand in a field's value, but not in its name."
        if not isinstance(part, str):
            continue
        if _OTHER_SYNTAX.search(part):
            return "A placeholder has single braces and no spaces, such as {customer.email}."
        for name in PLACEHOLDER.findall(part):
            if name.startswith(ARGUMENT) and not _schema_lists(schema, "properties", name):
                return f"{{{name}}} is not among the properties of the arguments' schema."
            if (
                not name.startswith((ARGUMENT, "results.", "steps.", "chosen."))
                and name not in FROM_THE_SERVER
            ):
                known = ", ".join(f"{{{each}}}" for each in FROM_THE_SERVER)
                return f"{{{name}}} is not a placeholder. Use {known} or {{arguments.NAME}}."
    return None


def _schema_lists(schema: Any, keyword: str, placeholder: str) -> bool:
    # A broken schema has its own message, and needs no second one here.
    is_broken = bool(schema_error(schema))
    return is_broken or placeholder.removeprefix(ARGUMENT) in schema.get(keyword, [])


def storage_error(value: Any) -> str | None:
    if limits.nested_too_deeply(value):
        return limits.TOO_DEEP
    for part in _parts(value):
        if isinstance(part, str) and limits.UNSTORABLE.search(part):
            return "This contains a NUL or an invalid Unicode character."
        if isinstance(part, float) and not math.isfinite(part):
            return f"JSON has no number {part}."
    return None


def _parts(value: Any) -> Iterator[Any]:
    """Yields the value and everything in it, keys included."""
    yield value
    if isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _parts(inner)
