"""Checks a connection's addresses and headers. No message repeats a value, which may be a secret."""

import re
from typing import Any

import httpx2

from policies.expressions.templates import expressions_in
from support import credentials, outbound

_SET_BY_PROOFDESK = {
    *("host", "connection", "content-length", "content-encoding", "transfer-encoding", "expect", "upgrade"),
    *("idempotency-key", "mcp-session-id", "mcp-protocol-version"),
}
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_SECRET_NAME = re.compile(
    r"(?i)authorization|cookie|secret|password|token$|^(x-)?(key|auth)$"
    r"|(api|auth|access|app|application|subscription|private)[-_]?key"
)
_SECRET_VALUE = re.compile(rf"(?i:bearer|basic) \S+$|.*{credentials.TOOL.prefix}")
_USE_THE_SIGN_IN = "Put it in a TOOL_SECRET_… variable, and name that as the sign-in's credential."


def url_error(text: str) -> str | None:
    if stray := re.search(r"[{}#\s]", text):
        return f"This address is the same for every call, and cannot contain “{stray[0]}”."
    try:
        url = httpx2.URL(text)
        error = outbound.url_error(url)
    except (ValueError, httpx2.InvalidURL) as invalid:
        return f"This is not a URL: {str(invalid).rstrip('.')}."
    if name := next(filter(_SECRET_NAME.search, url.params), None):
        return f"“{name}” looks like a secret, and an address is stored and shown. {_USE_THE_SIGN_IN}"
    return error


def headers_error(headers: Any, signs_in: str) -> str | None:
    if not isinstance(headers, dict):
        return 'The headers must be an object, such as {"Api-Version": "2026-01-01"}.'
    seen = {signs_in.lower()}
    for name, value in headers.items():
        if error := header_name_error(name) or _header_value_error(name, value):
            return error
        if name.lower() in seen:
            return f"The header {name} is given twice."
        seen.add(name.lower())
    return None


def header_name_error(name: str) -> str | None:
    if not _HEADER_NAME.fullmatch(name):
        return "A header's name is letters, digits and hyphens with no colon or space, such as X-API-Key."
    return f"Proofdesk sets the header {name} itself." if name.lower() in _SET_BY_PROOFDESK else None


def _header_value_error(name: str, value: Any) -> str | None:
    if not isinstance(value, str):
        return f"The value of {name} must be text, in quotes."
    if _SECRET_NAME.search(name) or _SECRET_VALUE.match(value):
        return f"{name} looks like a secret, and headers are stored and shown. {_USE_THE_SIGN_IN}"
    if not re.fullmatch(r"[!-~]([ -~]*[!-~])?", value):
        return f"The value of {name} must be printable ASCII on one line, with no space at either end."
    if expressions_in(value):
        return f"The value of {name} is the same for every call, so it cannot hold a placeholder."
    return None
