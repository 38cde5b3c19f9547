"""Checks the plain fields of a tool, and its request. Each function returns the first error, or None."""

import math
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import httpx2

from policies.expressions.errors import Undecided
from policies.expressions.templates import Placeholder, expressions_in, split
from policies.placeholders import split_url
from policies.results import is_list_of_names
from policies.vocabulary import WORD_IN_BRACES, Vocabulary
from support import limits, outbound

BUILT_IN_KEYS = ("ticket_status", "known_issues", "search_knowledge", "escalate")
LONGEST_TIMEOUT = 60


def key_error(key: str) -> str | None:
    return f"“{key}” is the key of a built-in tool." if key in BUILT_IN_KEYS else None


def url_error(url: str, vocabulary: Vocabulary, *, base_url: str, full_url: str) -> str | None:
    """With a connection, `full_url` is the URL joined to that connection's `base_url`."""
    if not full_url:
        return "An HTTP tool needs a URL."
    try:
        parts, restore = split_url(full_url)
        if "{" in parts.netloc or url.startswith("{"):
            return "A placeholder cannot stand in the URL's scheme or host."
        if url.startswith("/") and not base_url:
            return "A URL that is only a path needs a connection. Choose one, or start with https://."
        if base_url and (url.startswith("//") or parts[:2] != urlsplit(base_url)[:2]):
            return f"The connection is for {base_url}. Give a path there, such as /v1/customers."
        if message := outbound.url_error(httpx2.URL(parts.geturl())):
            return message
    except Undecided:
        return "The URL cannot contain “{” unless a “}” closes it, or it is percent-encoded."
    except (ValueError, httpx2.InvalidURL) as error:
        return f"This is not a URL: {str(error).rstrip('.')}."
    if message := vocabulary.template_error(url):
        return message
    literal = "".join(part for part in split(url) if not isinstance(part, Placeholder))
    if stray := re.search(r"[{}#\s]", literal):
        return f"The URL cannot contain “{stray[0]}” unless it is percent-encoded."
    for expression in expressions_in(restore(parts.path)):
        if vocabulary.reads_an_optional_argument(expression):
            return f"{{{expression}}} is part of the path, so the schema must list it as required."
    return None


def query_error(query: Any, vocabulary: Vocabulary) -> str | None:
    if not isinstance(query, dict):
        return 'The query must be an object, such as {"email": "{customer.email}"}.'
    for name, value in query.items():
        if any(isinstance(item, dict | list) for item in (value if isinstance(value, list) else [value])):
            return f"“{name}” must be text, a number, true, false or a list of those."
    return fields_error(query, vocabulary)


def body_error(body: Any, method: str, vocabulary: Vocabulary) -> str | None:
    if body is not None and method == "GET":
        return "A GET request has no body. Use the query, or another method."
    return fields_error(body, vocabulary)


def form_error(form: Any, body: Any, method: str, vocabulary: Vocabulary) -> str | None:
    if form is None:
        return None
    if body is not None:
        return "A request has one body. Give a form or JSON, not both."
    if not isinstance(form, dict):
        return 'The form must be an object, such as {"charge": "{arguments.charge}"}.'
    return body_error(form, method, vocabulary)


def fields_error(template: Any, vocabulary: Vocabulary) -> str | None:
    for part in _parts(template):
        if isinstance(part, dict) and any(
            WORD_IN_BRACES.search(n) or expressions_in(n) for n in map(str, part)
        ):
            return "A placeholder can stand in a field's value, but not in its name."
        if isinstance(part, str) and (error := vocabulary.template_error(part)):
            return error
    return None


def timeout_error(timeout: int) -> str | None:
    is_usable = timeout in range(1, LONGEST_TIMEOUT + 1)
    return None if is_usable else f"The timeout must be from 1 to {LONGEST_TIMEOUT} seconds."


def paths_error(paths: Any, what: str) -> str | None:
    if is_list_of_names(paths) and all(all(path.split(".")) for path in paths):
        return None
    return f"{what} must be a list of names or dotted paths, such as plan.name."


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
