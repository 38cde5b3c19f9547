"""Says what a service's answer means for a tool, whether it came by HTTP or by MCP."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from django.utils.text import Truncator
from httpx2 import codes

from policies import conditions, results
from policies.expressions import paging
from policies.expressions.errors import Undecided
from policies.models import Tool
from policies.outcomes import Outcome, Verdict
from support import outbound

# After a 429, a retry waits this many seconds, unless the service names its own wait.
DEFAULT_WAIT = 5
LONGEST_WAIT = 60

_GRAPHQL_ERRORS = "The service's answer reports an error, so its data may be incomplete."


def outcome_of(tool: Tool, answer: Any, *, secrets: Collection[str], has_more: bool = False) -> Outcome:
    """The answer is the JSON of a request that the service took. `has_more` is what its headers say."""
    outcome = _read(tool, paging.mark(answer, has_more=has_more))
    # For a look-up or a check, {"ok": false} may be the very thing that it is there to find.
    if not tool.read_only:
        outcome = _as_a_change(tool, answer, outcome)
    kept = results.storable(results.keep_only(outcome.result, tool.keep), secrets=secrets)
    return replace(
        outcome,
        result=kept,
        error=results.storable(outcome.error, secrets=secrets),
        pages=paging.paths(kept),
        links=results.links_in(kept, tool.links) if outcome.status == "succeeded" else [],
    )


def outcome_of_failure(tool: Tool, failure: outbound.Failure) -> Outcome:
    if failure.status and not codes.is_success(failure.status):
        return error_status(tool, failure.status)
    if failure.was_sent:
        return uncertain(tool, str(failure))
    return Outcome("failed", error=str(failure), may_retry=True)


def not_sent(error: Exception) -> Outcome:
    return Outcome("failed", error=results.storable(f"{error} Nothing was sent."), may_retry=True)


def error_status(tool: Tool, status: int, result: Any = None, retry_after: str = "") -> Outcome:
    """Only a 4xx says that nothing was done. A 5xx or a redirect may come after the work."""
    error = status_text(status)
    if status == codes.TOO_MANY_REQUESTS:
        wait = float(retry_after) if retry_after.isdecimal() else DEFAULT_WAIT
        return Outcome("failed", result, error, may_retry=True, retry_after=int(min(wait, LONGEST_WAIT)))
    if codes.is_client_error(status):
        return Outcome("failed", result, error)
    if codes.is_redirect(status):
        error += " Redirects are not followed."
    return uncertain(tool, error, result)


def status_text(status: int) -> str:
    name = f"{status} {codes.get_reason_phrase(status)}".strip()
    return f"The service answered {name}."


def uncertain(tool: Tool, error: str, result: Any = None) -> Outcome:
    """The request may have been carried out, which matters only if it changes something."""
    return Outcome("failed" if tool.read_only else "unknown", result, error)


def _read(tool: Tool, answer: Any) -> Outcome:
    try:
        result = _reshape(tool.result, answer) if tool.result else answer
    except Undecided as error:
        # The answer is left out, since `result` may be what keeps other customers' records from the model.
        shown = Truncator(tool.result).chars(60)
        return uncertain(tool, f"{str(error).removesuffix('.')} (in “{shown}”).")
    try:
        return Outcome("succeeded", result, verdict=_verdict(tool.passes_when, result))
    except Undecided as error:
        return Outcome("succeeded", result, f"The pass condition cannot be worked out. {error}")


def _reshape(expression: str, answer: Any) -> Any:
    if _has_graphql_errors(answer):
        raise Undecided(_GRAPHQL_ERRORS)
    return conditions.reshape(expression, answer)


def _verdict(condition: str, result: Any) -> Verdict:
    if not condition:
        return Verdict.INCONCLUSIVE
    has_passed = conditions.passes(condition, result)
    if _has_graphql_errors(result) and not conditions.reads_field(condition, "errors"):
        raise Undecided(_GRAPHQL_ERRORS)
    return Verdict.PASSED if has_passed else Verdict.FAILED


def _has_graphql_errors(answer: Any) -> bool:
    """GraphQL puts a null wherever it met an error, which an expression would take for a real null."""
    match answer:
        case {"data": _, "errors": [_, *_]}:
            return True
    return False


def _as_a_change(tool: Tool, answer: Any, outcome: Outcome) -> Outcome:
    """It looks for trouble in the whole answer, so that `result` cannot hide any."""
    match answer:
        case {"ok": False} | {"success": False}:
            return replace(outcome, status="failed", error="The service said that it did not succeed.")
    if _reports_errors(answer):
        return Outcome("unknown", outcome.result, "The service's answer reports an error.")
    if outcome.status == "succeeded" and tool.passes_when and outcome.verdict != Verdict.PASSED:
        error = f"The answer does not meet the tool's pass condition. {outcome.error}".strip()
        return replace(outcome, status="unknown", error=error)
    return outcome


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
