"""Calls a tool that an admin defined, and says whether the call succeeded, failed or is unknown."""

from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any

import httpx2
from httpx2 import codes

from policies import conditions, placeholders, results
from policies.expressions.scope import FROM_THE_SERVER
from policies.models import Tool
from policies.outcomes import Outcome, Verdict
from policies.placeholders import Unsendable
from support import credentials, outbound

# After a 429, a retry waits this many seconds, unless the service names its own wait.
DEFAULT_WAIT = 5
LONGEST_WAIT = 60


@dataclass(frozen=True)
class Subject:
    """Whom a call is about. The server fills this in."""

    email: str
    name: str
    customer_id: int
    ticket_id: int

    @property
    def values(self) -> dict[str, Any]:
        return dict(zip(FROM_THE_SERVER, astuple(self), strict=True))


def call(
    tool: Tool,
    *,
    subject: Subject,
    arguments: dict[str, Any],
    inputs: Mapping[str, Any] | None = None,
    idempotency_key: str,
    seconds: float,
) -> Outcome:
    """A failing service or a bad definition gives an Outcome, never an exception."""
    try:
        request = build_request(
            tool, subject=subject, arguments=arguments, inputs=inputs, idempotency_key=idempotency_key
        )
        secret = credentials.TOOL.read(tool.credential) if tool.credential else ""
    except (Unsendable, credentials.Unusable) as error:
        message = results.storable(f"{error} Nothing was sent.", secret="")
        return Outcome("failed", error=message, may_retry=True)
    if secret:
        request.headers["Authorization"] = f"Bearer {secret}"
    try:
        answer = outbound.send(request, seconds=min(tool.timeout, seconds))
    except outbound.Failure as failure:
        return _outcome_of_failure(tool, failure)
    return _outcome_of_answer(tool, answer, secret=secret)


def build_request(
    tool: Tool,
    *,
    subject: Subject,
    arguments: dict[str, Any],
    inputs: Mapping[str, Any] | None = None,
    idempotency_key: str,
) -> httpx2.Request:
    """Builds exactly what is sent, but with a mask for the credential, so it is safe to show."""
    values = {**subject.values, **placeholders.argument_values(arguments), **(inputs or {})}
    headers = {"Accept": "application/json", "User-Agent": "Proofdesk", "Idempotency-Key": idempotency_key}
    if tool.credential:
        headers["Authorization"] = f"Bearer {credentials.MASK}"
    if not isinstance(tool.query, dict) or not results.is_list_of_names(tool.keep):
        raise Unsendable("The tool's query or its fields to keep are malformed.")
    try:
        url = placeholders.fill_url(tool.url, tool.query, values)
        body = placeholders.fill_json({"body": tool.body}, values).get("body")
        return httpx2.Request(tool.method, url, headers=headers, json=body)
    except (ValueError, httpx2.InvalidURL) as error:
        raise Unsendable(f"The request cannot be built: {str(error).rstrip('.')}.") from None


def _outcome_of_failure(tool: Tool, failure: outbound.Failure) -> Outcome:
    if failure.status and not codes.is_success(failure.status):
        return _error_status(tool, failure.status)
    if failure.was_sent:
        return _uncertain_outcome(tool, str(failure))
    return Outcome("failed", error=str(failure), may_retry=True)


def _outcome_of_answer(tool: Tool, answer: outbound.Answer, *, secret: str) -> Outcome:
    try:
        body = results.read(answer)
    except results.Unreadable as error:
        if codes.is_success(answer.status):
            return _uncertain_outcome(tool, str(error))
        body = None
    kept = results.storable(results.keep_only(body, tool.keep), secret=secret)
    if not codes.is_success(answer.status):
        return _error_status(tool, answer.status, kept, answer.retry_after)
    verdict = _verdict(tool.passes_when, body)
    if tool.read_only:
        # {"ok": false} may be the very thing that a look-up or a check is there to find.
        return Outcome("succeeded", kept, verdict=verdict)

    match body:
        case {"ok": False} | {"success": False}:
            return Outcome("failed", kept, "The service said that it did not succeed.", verdict)
    if answer.status in (codes.ACCEPTED, codes.MULTI_STATUS):
        return Outcome("unknown", kept, f"{_status_text(answer.status)} That does not say that it was done.")
    if _reports_errors(body):
        return Outcome("unknown", kept, "The service's answer reports an error.")
    if tool.passes_when and verdict != Verdict.PASSED:
        return Outcome("unknown", kept, "The answer does not meet the tool's pass condition.", verdict)
    return Outcome("succeeded", kept, verdict=verdict)


def _verdict(condition: str, body: Any) -> Verdict:
    verdict = conditions.judge(condition, body)
    match body:
        # GraphQL puts a null wherever it met an error, which a condition would take for a real null.
        case {"data": _, "errors": [_, *_]} if verdict != Verdict.INCONCLUSIVE:
            return verdict if conditions.reads_field(condition, "errors") else Verdict.INCONCLUSIVE
    return verdict


def _reports_errors(body: Any) -> bool:
    """Looks at the top of the answer, at each item of a batch, and in a GraphQL mutation's result."""
    if isinstance(body, list):
        return any(map(_reports_errors, body))
    if not isinstance(body, dict):
        return False
    data = body.get("data")
    mutations = [each for each in data.values() if isinstance(each, dict)] if isinstance(data, dict) else []
    return any(
        any(part.get(name) for name in ("error", "errors", "userErrors"))
        or any(part.get(name) is False for name in ("ok", "success"))
        or str(part.get("status")).lower() in ("error", "fail", "failed", "failure")
        for part in [body, *mutations]
    )


def _error_status(tool: Tool, status: int, result: Any = None, retry_after: str = "") -> Outcome:
    """Only a 4xx says that nothing was done. A 5xx or a redirect may come after the work."""
    error = _status_text(status)
    if status == codes.TOO_MANY_REQUESTS:
        wait = float(retry_after) if retry_after.isdecimal() else DEFAULT_WAIT
        return Outcome("failed", result, error, may_retry=True, retry_after=int(min(wait, LONGEST_WAIT)))
    if codes.is_client_error(status):
        return Outcome("failed", result, error)
    if codes.is_redirect(status):
        error += " Redirects are not followed."
    return _uncertain_outcome(tool, error, result)


def _uncertain_outcome(tool: Tool, error: str, result: Any = None) -> Outcome:
    return Outcome("failed" if tool.read_only else "unknown", result, error)


def _status_text(status: int) -> str:
    name = f"{status} {codes.get_reason_phrase(status)}".strip()
    return f"The service answered {name}."
