"""Calls a tool that an admin defined, and says how that ended."""

from dataclasses import dataclass
from typing import Any

import httpx2

from policies import conditions, placeholders, results
from policies.models import Tool
from policies.outcomes import Outcome
from support import credentials, outbound

# "See the result elsewhere", and a gateway that lost the service: the work may have been done.
_PROVES_NOTHING = (303, 502, 504)


@dataclass(frozen=True)
class Subject:
    """Whom a call is about. The server fills this in."""

    email: str
    name: str
    customer_id: int
    ticket_id: int


class Unsendable(Exception):
    pass


def call(
    tool: Tool, *, subject: Subject, arguments: dict[str, Any], idempotency_key: str, seconds: float
) -> Outcome:
    """Raises for nothing that the service or the tool's definition does."""
    try:
        request = build_request(tool, subject=subject, arguments=arguments, idempotency_key=idempotency_key)
        secret = credentials.TOOL.read(tool.credential) if tool.credential else ""
    except (Unsendable, credentials.Unusable) as error:
        return Outcome("failed", error=results.storable(f"{error} Nothing was sent.", secret=""))
    if secret:
        request.headers["Authorization"] = f"Bearer {secret}"
    try:
        answer = outbound.send(request, seconds=min(tool.timeout, seconds))
    except outbound.Failure as failure:
        if failure.status and not httpx2.codes.is_success(failure.status):
            return _turned_down(tool, failure.status)
        return _unsuccessful(tool, str(failure), may_have_run=failure.was_sent)
    return _outcome(tool, answer, secret)


def build_request(
    tool: Tool, *, subject: Subject, arguments: dict[str, Any], idempotency_key: str
) -> httpx2.Request:
    """Exactly what is sent, but with a mask for the credential, so it is safe to show."""
    identity = (subject.email, subject.name, subject.customer_id, subject.ticket_id)
    values = dict(zip(placeholders.FROM_THE_SERVER, identity, strict=True))
    values |= {f"{placeholders.ARGUMENT}{name}": value for name, value in arguments.items()}
    headers = {"Accept": "application/json", "User-Agent": "Proofdesk", "Idempotency-Key": idempotency_key}
    if tool.credential:
        headers["Authorization"] = f"Bearer {credentials.MASK}"
    if not isinstance(tool.query, dict) or not results.is_list_of_names(tool.keep):
        raise Unsendable("The tool's query or its fields to keep are malformed.")
    try:
        url = placeholders.fill_url(tool.url, tool.query, values)
        body = placeholders.fill_json({"body": tool.body}, values).get("body")
        return httpx2.Request(tool.method, url, headers=headers, json=body)
    except placeholders.Unfillable as error:
        raise Unsendable(str(error)) from None
    except (ValueError, httpx2.InvalidURL) as error:
        raise Unsendable(f"The request cannot be built: {str(error).rstrip('.')}.") from None


def _outcome(tool: Tool, answer: outbound.Answer, secret: str) -> Outcome:
    is_success = httpx2.codes.is_success(answer.status)
    try:
        whole = results.read(answer)
    except results.Unreadable as error:
        if is_success:
            return _unsuccessful(tool, str(error), may_have_run=True)
        whole = None
    kept = results.storable(results.keep_only(whole, tool.keep), secret=secret)
    if not is_success:
        return _turned_down(tool, answer.status, kept)
    return Outcome("succeeded", kept, verdict=conditions.judge(tool.passes_when, whole))


def _turned_down(tool: Tool, status: int, result: Any = None) -> Outcome:
    name = f"{status} {httpx2.codes.get_reason_phrase(status)}".strip()
    error = f"The service answered {name}."
    if httpx2.codes.is_redirect(status):
        error += " Redirects are not followed."
    elif httpx2.codes.is_server_error(status) and not tool.read_only:
        error += " It may have made its change before it failed."
    return _unsuccessful(tool, error, may_have_run=status in _PROVES_NOTHING, result=result)


def _unsuccessful(tool: Tool, error: str, *, may_have_run: bool, result: Any = None) -> Outcome:
    return Outcome("unknown" if may_have_run and not tool.read_only else "failed", result, error)
