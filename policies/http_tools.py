"""Calls a tool that an admin defined, and says whether the call succeeded, failed or is unknown."""

from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass
from typing import Any

import httpx2
from httpx2 import codes

from policies import answers, placeholders, results, sign_in
from policies.expressions.errors import Undecided
from policies.expressions.scope import FROM_THE_SERVER, members
from policies.expressions.templates import expressions_in
from policies.models import Connection, Tool
from policies.outcomes import Outcome
from policies.placeholders import Unsendable
from support import credentials, outbound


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
        return _send(tool, request, seconds=min(tool.timeout, seconds))
    except (Unsendable, credentials.Unusable) as error:
        return answers.not_sent(error)
    except outbound.Failure as failure:
        return answers.outcome_of_failure(tool, failure)


def build_request(
    tool: Tool,
    *,
    subject: Subject,
    arguments: dict[str, Any],
    inputs: Mapping[str, Any] | None = None,
    idempotency_key: str,
) -> httpx2.Request:
    """Builds exactly what is sent, but with a mask for the credential, so it is safe to show."""
    if not isinstance(tool.query, dict) or not results.is_list_of_names(tool.keep):
        raise Unsendable("The tool's query or its fields to keep are malformed.")
    values = request_values(tool, subject=subject, arguments=arguments, inputs=inputs)
    try:
        headers = httpx2.Headers({"Accept": "application/json", "User-Agent": "Proofdesk"})
        headers.update(sign_in.shown_headers(_connection_of(tool)))
        headers["Idempotency-Key"] = idempotency_key
        url = _url(tool, values)
        if tool.form is None:
            body = placeholders.fill_json({"body": tool.body}, values).get("body")
            return httpx2.Request(tool.method, url, headers=headers, json=body)
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        form = placeholders.fill_form(tool.form, values)
        return httpx2.Request(tool.method, url, headers=headers, content=form)
    except (ValueError, httpx2.InvalidURL, Undecided) as error:
        raise Unsendable(f"The request cannot be built: {str(error).rstrip('.')}.") from None


def request_values(
    tool: Tool, *, subject: Subject, arguments: dict[str, Any], inputs: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Raises Unsendable if a service could take an empty value for no filter, and answer about everyone."""
    empty = {name for name, value in subject.values.items() if value in (None, "")}
    filters = tool.request if tool.read_only else [tool.url, tool.query]
    dropped = empty.intersection(expressions_in(filters))
    if dropped and not members(tool.request_names - empty, "customer"):
        raise Unsendable(f"{{{min(dropped)}}} is empty, and nothing else in the request names the customer.")
    return {**subject.values, **placeholders.argument_values(arguments), **(inputs or {})}


def _send(tool: Tool, request: httpx2.Request, *, seconds: float) -> Outcome:
    connection, deadline = _connection_of(tool), outbound.Deadline(seconds)

    def send_with(access: sign_in.Access, seconds: float) -> outbound.Answer:
        for name in access.headers.keys() - connection.headers.keys():  # The others are as they were shown.
            request.headers[name] = access.headers[name]
        return outbound.send(request, seconds=seconds)

    access = sign_in.access_to(connection, seconds=seconds)
    answer = send_with(access, deadline.left if access.token else seconds)
    # A token can be revoked before its time. A 401 says that nothing was done, so even a change may go again.
    if access.token and answer.status == codes.UNAUTHORIZED:
        try:
            access = sign_in.access_to(connection, seconds=deadline.left, refused=access)
        except credentials.Unusable as error:
            return Outcome("failed", error=f"{answers.status_text(answer.status)} {error}", may_retry=True)
        answer = send_with(access, deadline.left)
    return _outcome_of_answer(tool, answer, secrets=access.secrets)


def _connection_of(tool: Tool) -> Connection:
    """A tool with no connection sends its own credential, if it has one, as a bearer token."""
    auth_type = Connection.Auth.BEARER if tool.credential else Connection.Auth.NONE
    return tool.connection or Connection(auth_type=auth_type, credential=tool.credential)


def _url(tool: Tool, values: placeholders.Values) -> httpx2.URL:
    connection = tool.connection
    template = connection.url_for(tool.url) if connection else tool.url
    url = httpx2.URL(placeholders.fill_url(template, tool.query, values))
    if connection and not outbound.is_same_origin(url, httpx2.URL(connection.base_url)):
        raise Unsendable(f"The URL is not at the address of the connection {connection}.")
    return url


def _outcome_of_answer(tool: Tool, answer: outbound.Answer, *, secrets: Collection[str]) -> Outcome:
    try:
        body = results.read(answer)
    except results.Unreadable as error:
        if codes.is_success(answer.status):
            return answers.uncertain(tool, str(error))
        body = None
    if not codes.is_success(answer.status):
        kept = results.storable(results.keep_only(body, tool.keep), secrets=secrets)
        return answers.error_status(tool, answer.status, kept, answer.retry_after)
    outcome = answers.outcome_of(tool, body, secrets=secrets, has_more=answer.has_next_page)
    is_unfinished = answer.status in (codes.ACCEPTED, codes.MULTI_STATUS)
    if is_unfinished and not tool.read_only and outcome.status != "failed":
        doubt = f"{answers.status_text(answer.status)} That does not say that it was done."
        return Outcome("unknown", outcome.result, doubt, pages=outcome.pages)
    return outcome
