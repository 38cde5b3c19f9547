"""A product's own service on loopback, for HTTP tools to call."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl


@dataclass
class Request:
    method: str
    target: str  # path and query, as sent
    path: str
    query: dict
    json: object
    headers: Message
    form: dict = field(default_factory=dict)
    text: str = ""  # the body, as sent


@dataclass
class Response:
    """The body is text, bytes, an iterator of bytes to stream, or anything else to send as JSON."""

    status: int = 200
    body: object = b""
    headers: dict = field(default_factory=dict)


class ToolService:
    """routes[path] is a dict, a Response, or a function from the Request to either. None drops the line."""

    def __init__(self, tls=None):
        self.routes = {}
        self.requests = []
        self.stopping = threading.Event()  # a route that never answers waits for this
        self.caller_hung_up = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.005], daemon=True).start()
        return self

    def __exit__(self, *error):
        self.stopping.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def answer(self):
        service = self.server.service
        path, _, query = self.path.partition("?")
        text = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        is_form = self.headers.get_content_type() == "application/x-www-form-urlencoded"
        body = None if is_form else json.loads(text or "null")
        form = dict(parse_qsl(text, keep_blank_values=True)) if is_form else {}
        fields = dict(parse_qsl(query, keep_blank_values=True))
        request = Request(self.command, self.path, path, fields, body, self.headers, form, text)
        service.requests.append(request)
        route = service.routes.get(path, Response(404))
        response = route(request) if callable(route) else route
        try:
            if response is not None:
                self.write(response if isinstance(response, Response) else Response(body=response))
        except OSError:
            service.caller_hung_up.set()

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def write(self, response):
        body, headers = response.body, {}
        if not isinstance(body, str | bytes | Iterator):
            body, headers["Content-Type"] = json.dumps(body), "application/json"
        if isinstance(body, str):
            body = body.encode()
        if isinstance(body, bytes):
            body, headers["Content-Length"] = [body], len(body)
        self.send_response(response.status)
        for name, value in (headers | response.headers).items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in body:
            self.wfile.write(chunk)

    def log_message(self, *args):
        pass
