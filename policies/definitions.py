"""What an HTTP tool's definition must be like, wherever it comes from."""

import math
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import httpx2

from policies.arguments import schema_fault
from policies.conditions import condition_fault
from policies.placeholders import ARGUMENT, FROM_THE_SERVER, PLACEHOLDER
from policies.results import is_list_of_names
from support import credentials, limits, outbound

if TYPE_CHECKING:
    from policies.models import Tool

BUILT_IN_KEYS = ("ticket_status", "known_issues", "search_knowledge", "escalate")
LONGEST_TIMEOUT = 60

_OTHER_SYNTAX = re.compile(r"\{[{\s]\s*(customer|ticket|arguments)\.")


def faults(tool: "Tool") -> dict[str, str]:
    """The first fault of each field that has one."""
    found = {}
    for field in ("description", "permission", *_RULES):
        if fault := _storage_fault(getattr(tool, field)):
            found[field] = fault
    if found:
        return found
    return {field: fault for field, rule in _RULES.items() if (fault := rule(tool))}


def _key_fault(tool: "Tool") -> str | None:
    return f"“{tool.key}” is the key of a built-in tool." if tool.key in BUILT_IN_KEYS else None


def _arguments_fault(tool: "Tool") -> str | None:
    return schema_fault(tool.arguments)


def _url_fault(tool: "Tool") -> str | None:
    if not tool.url:
        return "An HTTP tool needs a URL."
    try:
        parts = urlsplit(tool.url)
        if "{" in parts.netloc or tool.url.startswith("{"):
            return "A placeholder cannot stand in the URL's scheme or host."
        if fault := outbound.url_fault(httpx2.URL(tool.url)) or _placeholder_fault(tool, tool.url):
            return fault
    except (ValueError, httpx2.InvalidURL) as error:
        return f"This is not a URL: {str(error).rstrip('.')}."
    if stray := re.search(r"[{}#\s]", PLACEHOLDER.sub("", tool.url)):
        return f"The URL cannot contain “{stray[0]}” unless it is percent-encoded."
    for name in PLACEHOLDER.findall(parts.path):
        if name.startswith(ARGUMENT) and not _schema_lists(tool, "required", name):
            return f"{{{name}}} is part of the path, so the schema must list it as required."
    return None


def _query_fault(tool: "Tool") -> str | None:
    if not isinstance(tool.query, dict):
        return 'The query must be an object, such as {"email": "{customer.email}"}.'
    for name, value in tool.query.items():
        if any(isinstance(item, dict | list) for item in (value if isinstance(value, list) else [value])):
            return f"“{name}” must be text, a number, true, false or a list of those."
    return _placeholder_fault(tool, tool.query)


def _body_fault(tool: "Tool") -> str | None:
    if tool.body is not None and tool.method == "GET":
        return "A GET request has no body. Use the query, or another method."
    return _placeholder_fault(tool, tool.body)


def _credential_fault(tool: "Tool") -> str | None:
    return credentials.TOOL.name_fault(tool.credential) if tool.credential else None


def _timeout_fault(tool: "Tool") -> str | None:
    is_usable = tool.timeout in range(1, LONGEST_TIMEOUT + 1)
    return None if is_usable else f"The timeout must be from 1 to {LONGEST_TIMEOUT} seconds."


def _keep_fault(tool: "Tool") -> str | None:
    if is_list_of_names(tool.keep) and all(all(path.split(".")) for path in tool.keep):
        return None
    return "The fields to keep must be a list of names or dotted paths, such as plan.name."


def _verifies_fault(tool: "Tool") -> str | None:
    if not is_list_of_names(tool.verifies):
        return "What a tool verifies must be a list of problem types."
    if not tool.verifies:
        return None
    if unmet := tool.lacks_as_a_check:
        return f"A check must {' and '.join(unmet)}."
    for other in type(tool).objects.filter(product=tool.product_id).exclude(pk=tool.pk):
        taken = {name.casefold() for name in other.verifies}  # as a session looks for its check
        if shared := [name for name in tool.verifies if name.casefold() in taken]:
            return f"{other.key} is already the check for {shared[0]}. A problem type has one check."
    return None


def _condition_fault(tool: "Tool") -> str | None:
    return condition_fault(tool.passes_when) if tool.passes_when else None


_RULES: dict[str, Callable[["Tool"], str | None]] = {
    "key": _key_fault,
    "arguments": _arguments_fault,
    "url": _url_fault,
    "query": _query_fault,
    "body": _body_fault,
    "credential": _credential_fault,
    "timeout": _timeout_fault,
    "keep": _keep_fault,
    "verifies": _verifies_fault,
    "passes_when": _condition_fault,
}


def _placeholder_fault(tool: "Tool", template: Any) -> str | None:
    for part in _parts(template):
        if isinstance(part, dict) and any(PLACEHOLDER.search(str(name)) for name in part):
            return "A placeholder can stand in a field's value, but not in its name."
        if not isinstance(part, str):
            continue
        if _OTHER_SYNTAX.search(part):
            return "A placeholder has single braces and no spaces, such as {customer.email}."
        for name in PLACEHOLDER.findall(part):
            if name.startswith(ARGUMENT) and not _schema_lists(tool, "properties", name):
                return f"{{{name}}} is not among the properties of the arguments' schema."
            if not name.startswith(ARGUMENT) and name not in FROM_THE_SERVER:
                known = ", ".join(f"{{{each}}}" for each in FROM_THE_SERVER)
                return f"{{{name}}} is not a placeholder. Use {known} or {{arguments.NAME}}."
    return None


def _schema_lists(tool: "Tool", keyword: str, placeholder: str) -> bool:
    # A broken schema has its own message, and needs no second one here.
    is_broken = bool(schema_fault(tool.arguments))
    return is_broken or placeholder.removeprefix(ARGUMENT) in tool.arguments.get(keyword, [])


def _storage_fault(value: Any) -> str | None:
    if limits.nested_too_deeply(value):
        return f"This is nested more than {limits.NESTING_LEVELS} levels deep."
    for part in _parts(value):
        if isinstance(part, str) and limits.UNSTORABLE.search(part):
            return "This contains a NUL or an invalid Unicode character."
        if isinstance(part, float) and not math.isfinite(part):
            return f"JSON has no number {part}."
    return None


def _parts(value: Any) -> Iterator[Any]:
    """The value and everything in it, keys included."""
    yield value
    if isinstance(value, dict | list):
        for inner in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _parts(inner)
