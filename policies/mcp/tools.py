"""Calls a tool on an MCP server, and says whether the call succeeded, failed or is unknown."""

import json
from collections.abc import Collection, Mapping
from contextlib import suppress
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from policies import answers, http_tools, placeholders, results, sign_in
from policies.arguments import argument_error, schema_error
from policies.mcp import reviews
from policies.mcp.definitions import Definition
from policies.models import KillSwitch, Tool
from policies.outcomes import Outcome
from policies.placeholders import Unsendable
from support import limits
from support.errors import Refused

if TYPE_CHECKING:
    from mcp_types import CallToolResult

    from policies.mcp.client import Failure


def call(
    tool: Tool,
    *,
    subject: http_tools.Subject,
    arguments: dict[str, Any],
    inputs: Mapping[str, Any] | None = None,
    idempotency_key: str,
    seconds: float,
) -> Outcome:
    """A failing server or a bad definition gives an Outcome, never an exception."""
    try:
        filled = _fill(tool, subject, arguments, inputs)
    except Unsendable as error:
        return answers.not_sent(error)
    return send(tool, filled, idempotency_key=idempotency_key, seconds=min(tool.timeout, seconds))


def describe(
    tool: Tool,
    *,
    subject: http_tools.Subject,
    arguments: dict[str, Any],
    inputs: Mapping[str, Any] | None = None,
    idempotency_key: str,
) -> str:
    assert tool.connection
    headers = {**sign_in.shown_headers(tool.connection), "Idempotency-Key": idempotency_key}
    parameters = {"name": tool.mcp_tool, "arguments": _fill(tool, subject, arguments, inputs)}
    lines = [f"tools/call {tool.connection.mcp}", *(f"{name}: {value}" for name, value in headers.items())]
    return "\n".join([*lines, "", json.dumps(parameters, ensure_ascii=False)])


def send(tool: Tool, arguments: dict[str, Any], *, idempotency_key: str, seconds: float) -> Outcome:
    from policies.mcp.client import Failure, Visit

    def check(definition: Definition) -> None:
        reviews.require_reviewed(tool, definition)
        if error := _misfit(definition.get("inputSchema", {}), arguments):
            raise Refused(f"The arguments do not fit the server's schema: {error}.")
        if KillSwitch.stops_the_ai():  # It may have been turned on while the server was listing its tools.
            raise Refused("The kill switch is on.")

    assert tool.connection
    visit = Visit(tool.connection, seconds=seconds)
    try:
        result = visit.call_tool(tool.mcp_tool, arguments, idempotency_key=idempotency_key, check=check)
    except Failure as failure:
        return _outcome_of_failure(tool, failure)
    return _outcome_of_result(tool, result, secrets=visit.secrets)


def _fill(
    tool: Tool, subject: http_tools.Subject, arguments: dict[str, Any], inputs: Mapping[str, Any] | None
) -> dict[str, Any]:
    if tool.body is None:
        return arguments
    if not isinstance(tool.body, dict):
        raise Unsendable("The body of an MCP tool must be an object.")
    values = http_tools.request_values(tool, subject=subject, arguments=arguments, inputs=inputs)
    filled: dict[str, Any] = placeholders.fill_json(tool.body, values)
    return filled


def _misfit(schema: dict[str, Any], arguments: dict[str, Any]) -> str | None:
    """A server would answer with isError, which leaves a change unknown, or ignore a misspelt filter."""
    if schema_error(schema):
        return None  # It is in another dialect, so the server must judge.
    is_open = schema.get("additionalProperties") or schema.keys() & {"patternProperties", "$ref"}
    is_composed = schema.keys() & {"allOf", "anyOf", "oneOf"}
    if is_open or is_composed or "properties" not in schema:
        schema = schema | {"properties": dict.fromkeys(arguments, True) | schema.get("properties", {})}
    return argument_error(schema, arguments)


def _outcome_of_failure(tool: Tool, failure: "Failure") -> Outcome:
    said = results.keep_only(failure.said or None, tool.keep)
    if failure.status and (failure.was_sent or failure.status == HTTPStatus.TOO_MANY_REQUESTS):
        return answers.error_status(tool, failure.status, said, failure.retry_after)
    return answers.uncertain(tool, str(failure), said) if failure.was_sent else answers.not_sent(failure)


def _outcome_of_result(tool: Tool, result: "CallToolResult", *, secrets: Collection[str]) -> Outcome:
    if result.is_error:
        # Servers set this for any exception, which may come after the work, so it is read like a 500.
        said = None
        with suppress(results.Unreadable):
            said = results.storable(results.keep_only(_value_of(result), tool.keep), secrets=secrets)
        return answers.uncertain(tool, "The tool reported an error.", said)
    try:
        return answers.outcome_of(tool, _value_of(result), secrets=secrets)
    except results.Unreadable as error:
        return answers.uncertain(tool, str(error))


def _value_of(result: "CallToolResult") -> Any:
    value = result.structured_content
    texts = [block.text for block in result.content if block.type == "text"]
    # Python's SDK wraps the text that a tool returns, and no expression could read the JSON in it.
    is_only_wrapped = len(texts) == 1 and value == {"result": texts[0]}
    if value is None or is_only_wrapped:
        values = list(map(results.read_text, texts))
        if result.content and not values:
            raise results.Unreadable("The answer holds neither JSON nor text.")
        value = values[0] if len(values) == 1 else values or None
    if limits.nested_too_deeply(value):
        raise results.Unreadable(results.TOO_DEEP)
    return value
