"""Speaks MCP over streamable HTTP. The SDK is slow to load, so import this module only when it is needed."""

import json
from collections.abc import Awaitable, Callable
from typing import Any

import anyio
import httpx2
import mcp_types
from asgiref.sync import async_to_sync, sync_to_async
from httpx2 import codes
from mcp import Client, MCPError
from mcp.client.streamable_http import streamable_http_client

from policies import answers, results, sign_in
from policies.mcp.definitions import NOT_LISTED, Definition, by_name
from policies.models import Connection
from support import credentials, outbound
from support.database import release_database
from support.errors import Refused

MOST_TOOLS, MOST_PAGES = 500, 50
LONGEST_QUOTE = 300

_CALL = "tools/call"
_CLIENT = mcp_types.Implementation(name="Proofdesk", version="1")
# The SDK itself gives these codes to an answer that it could not read.
_UNREADABLE = (mcp_types.PARSE_ERROR, mcp_types.INVALID_REQUEST)


class Failure(Exception):
    """No result came. The text is ours, and `said` is the server's."""

    was_sent = False  # The tools/call request may have reached the server.
    status: int | None = None  # It is set if the server turned a request away with an HTTP error.
    retry_after = ""
    said = ""


class Visit:
    """One session with a server, under one deadline. Make a new one for each listing or call."""

    def __init__(self, connection: Connection, *, seconds: float) -> None:
        self.connection, self.seconds = connection, seconds
        self.secrets: tuple[str, ...] = ()
        self._deadline = outbound.Deadline(seconds)
        self._idempotency_key = ""
        self._retry_after = ""

    def list_tools(self) -> dict[str, Definition]:
        definitions: dict[str, Definition] = self._run(self._list_tools)
        return definitions

    def call_tool(
        self, name: str, arguments: Any, *, idempotency_key: str, check: Callable[[Definition], None]
    ) -> mcp_types.CallToolResult:
        """`check` is first given what the server now says of the tool. It raises Refused to send nothing."""

        async def call(client: Client) -> mcp_types.CallToolResult:
            listed = await self._list_tools(client)
            await sync_to_async(check)(listed.get(name, NOT_LISTED))
            await sync_to_async(release_database)()
            # Client.call_tool would send it again after a header mismatch or a request for input.
            result = await client.session.call_tool(name, arguments, allow_input_required=True)
            if not isinstance(result, mcp_types.CallToolResult):
                raise Refused("The server asked for more input, which the desk never gives.")
            return result

        self._idempotency_key = idempotency_key
        result: mcp_types.CallToolResult = self._run(call)
        return result

    async def _list_tools(self, client: Client) -> dict[str, Definition]:
        tools: list[mcp_types.Tool] = []
        cursor = None
        for _ in range(MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            tools += page.tools
            if len(tools) > MOST_TOOLS:
                raise Refused(f"The server lists more than {MOST_TOOLS} tools.")
            if not (cursor := page.next_cursor):
                listed = (tool.model_dump(by_alias=True) for tool in tools)
                return by_name(listed, secrets=self.secrets)
        raise Refused(f"The server's list of tools has more than {MOST_PAGES} pages.")

    def _run(self, work: Callable[[Client], Awaitable[Any]], refused: sign_in.Access | None = None) -> Any:
        try:
            access = sign_in.access_to(self.connection, seconds=self._deadline.left, refused=refused)
        except credentials.Unusable as error:
            raise Failure(str(error)) from None
        self.secrets += access.secrets
        release_database()
        try:
            return async_to_sync(self._converse)(work, access)
        except Failure as failure:
            needs_a_new_token = access.token and failure.status == codes.UNAUTHORIZED
            if refused or failure.was_sent or not needs_a_new_token:
                raise
        return self._run(work, refused=access)

    async def _converse(self, work: Callable[[Client], Awaitable[Any]], access: sign_in.Access) -> Any:
        transport = outbound.AsyncTransport(seconds=self._deadline.left, redirects=0)
        http = httpx2.AsyncClient(
            transport=transport,
            headers=httpx2.Headers({"User-Agent": "Proofdesk", **access.headers}),
            timeout=None,
            trust_env=False,
            event_hooks={"request": [self._add_idempotency_key], "response": [self._note_retry_after]},
        )
        streams = streamable_http_client(self.connection.mcp, http_client=http)
        # With no callbacks, the client offers no sampling, elicitation or roots, and refuses each request.
        client = Client(streams, client_info=_CLIENT, cache=None, validate_tool_results=False)
        done = []
        try:
            with anyio.fail_after(self._deadline.left):
                async with http, client:
                    done.append(await work(client))
        except Exception as error:  # The SDK wraps what goes wrong in groups, and has no base class for it.
            if not done:  # A result stands, even if the session then fails to close.
                raise self._failure(_first(error), transport) from None
        return done[0]

    async def _add_idempotency_key(self, request: httpx2.Request) -> None:
        if _method(request) == _CALL:
            request.headers["Idempotency-Key"] = self._idempotency_key

    async def _note_retry_after(self, response: httpx2.Response) -> None:
        self._retry_after = response.headers.get("Retry-After", self._retry_after)

    def _failure(self, error: BaseException, transport: outbound.AsyncTransport) -> Failure:
        """The SDK's errors do not say how far a request got, so this reads the transport's record."""
        asked = [each for each in transport.exchanges if _method(each.request)]
        last = asked[-1] if asked else None
        status = last.status if last and last.status and codes.is_error(last.status) else None
        code = error.code if isinstance(error, MCPError) else None
        if code == mcp_types.MISSING_REQUIRED_CLIENT_CAPABILITY:
            # This comes with a 400, though the tool may have run up to the point where it asked.
            failure = Failure("The server needs sampling, elicitation or roots, which the desk never gives.")
        elif status:
            failure = Failure(answers.status_text(status))
            failure.status, failure.retry_after = status, self._retry_after
        else:
            failure = Failure(self._explain(error, last.failure if last else None))
            if type(error) is MCPError and code not in _UNREADABLE:
                failure.said = results.storable(error.message, secrets=self.secrets)[:LONGEST_QUOTE]
        failure.was_sent = any(each.was_sent for each in asked if _method(each.request) == _CALL)
        return failure

    def _explain(self, error: BaseException, breakage: outbound.Failure | None) -> str:
        host = httpx2.URL(self.connection.mcp).host
        if isinstance(error, Refused):
            return str(error)
        if self._deadline.left <= 0:
            return f"{host} did not answer within {self.seconds:.3g} s."
        if breakage:
            return str(results.storable(str(breakage), secrets=self.secrets))
        if isinstance(error, MCPError) and error.code == mcp_types.CONNECTION_CLOSED:
            return f"The connection to {host} ended before an answer came."
        if isinstance(error, MCPError) and error.code not in _UNREADABLE:
            return f"The server answered with the error {error.code}."
        if isinstance(error, MCPError | ValueError):
            return f"The answer from {host} is not valid MCP."
        return f"The session with {host} ended in an unexpected {type(error).__name__}."


def _method(request: httpx2.Request) -> str | None:
    """Names a JSON-RPC request. A notification or a reply has no name here."""
    message = json.loads(request.content) if request.method == "POST" else {}
    return message.get("method") if "id" in message else None


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error
