"""A real MCP server on loopback, made with the SDK: an export service whose jobs can get stuck."""

import json
import socket
import threading
from typing import Any

import pytest
import uvicorn
from mcp.server import MCPServer
from mcp_types import ToolAnnotations

from policies.models import Connection, Tool


class Exports:
    """With `legacy`, it knows only the protocol that starts with `initialize`.

    answers[method] is a function from the request's message to a status, headers and a body. It answers
    in the SDK's place.
    """

    def __init__(self, *, json_response=False, legacy=False):
        self.legacy, self.token = legacy, None
        self.state = "stuck"
        self.requests = []  # Each is a JSON-RPC message with its headers.
        self.answers = {}
        self.mcp = MCPServer("Exports", log_level="CRITICAL")
        self.offer(self.find_account, "Finds an account by its address.")
        self.offer(self.export_status, "Says how an account's export is doing.")
        # The hint is false, and nothing may rest on it.
        self.offer(
            self.restart_export, "Restarts an export.", annotations=ToolAnnotations(read_only_hint=True)
        )
        self._app = self.mcp.streamable_http_app(json_response=json_response)
        self._socket = socket.create_server(("127.0.0.1", 0))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.host = f"127.0.0.1:{self._socket.getsockname()[1]}"
        self.url = f"http://{self.host}/mcp"
        config = uvicorn.Config(self._serve, interface="asgi3", log_config=None, ws="none")
        self._server = uvicorn.Server(config)

    def find_account(self, email: str) -> dict[str, Any]:
        return {"id": f"acct-{email.partition('@')[0]}", "plan": "team"}

    def export_status(self, account: str) -> dict[str, Any]:
        return {"account": account, "state": self.state}

    def restart_export(self, account: str) -> dict[str, Any]:
        self.state = "done"
        return {"restarted": account}

    def offer(self, function, description="Does something.", *, name=None, **options):
        """Adds a tool, or replaces the one of that name."""
        name = name or function.__name__
        if self.mcp._tool_manager.get_tool(name):
            self.mcp.remove_tool(name)
        self.mcp.add_tool(function, name=name, description=description, **options)

    def calls(self, name=None):
        sent = [message["params"] for message, _ in self.requests if message.get("method") == "tools/call"]
        return [params["arguments"] for params in sent if name in (None, params["name"])]

    def connect(self, product, **fields):
        self.connection = Connection.objects.create(product=product, key="exports", mcp=self.url, **fields)
        return self.connection

    def add_tool(self, name, **fields):
        """Adds it as a folder does, with no definition."""
        usual = {"key": name, "description": "The admin's own words.", "mcp_tool": name, "risk": "low"}
        return Tool.objects.create(
            product=self.connection.product, connection=self.connection, **usual | fields
        )

    def die(self):
        """Cuts every line and stops listening. Call it from an async tool."""
        for listener in self._server.servers:
            listener.close()
        for line in list(self._server.server_state.connections):
            line.transport.abort()

    def __enter__(self):
        threading.Thread(target=self._server.run, args=[[self._socket]], daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.should_exit = True

    async def _serve(self, scope, receive, send):
        if scope["type"] != "http" or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        events = [await receive()]
        while events[-1].get("more_body"):
            events.append(await receive())
        message = json.loads(b"".join(event["body"] for event in events))
        headers = {name.decode(): value.decode() for name, value in scope["headers"]}
        self.requests.append((message, headers))

        async def again():
            return events.pop(0) if events else await receive()

        if not (answer := self._own_answer(message, headers)):
            return await self._app(scope, again, send)
        status, fields, body = answer
        fields = [(name.encode(), value.encode()) for name, value in fields.items()]
        await send({"type": "http.response.start", "status": status, "headers": fields})
        return await send({"type": "http.response.body", "body": body.encode()})

    def _own_answer(self, message, headers):
        if self.token and headers.get("authorization") != f"Bearer {self.token}":
            return 401, {}, ""
        if self.legacy and message.get("method") == "server/discover":
            return 400, {}, ""
        answer = self.answers.get(message.get("method"))
        return answer and answer(message)


def replying(status=200, **reply):
    """An answer with this `result` or `error`."""

    def answer(message):
        body = json.dumps({"jsonrpc": "2.0", "id": message["id"], **reply})
        return status, {"content-type": "application/json"}, body

    return answer


# Both protocols, each with answers as JSON and as event streams.
every_kind = pytest.mark.parametrize(
    "exports",
    [{"json_response": as_json, "legacy": legacy} for legacy in (False, True) for as_json in (True, False)],
    ids=["json", "sse", "legacy-json", "legacy-sse"],
    indirect=True,
)
