"""A Messages API on loopback that answers from a script, and refuses what the real one documents refusing."""

import base64
import io
import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

KEY = "dummy-key"
MODELS = {"claude-sonnet-5-6", "claude-opus-5-6", "claude-haiku-5-5"}
FIELDS = {"model", "max_tokens", "messages", "system", "output_config", "metadata", "tools", "tool_choice"}
UNSUPPORTED_IN_SCHEMAS = {
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "minLength",
    "maxLength",
}


@dataclass
class Reply:
    status: int = 200
    body: dict | str = ""
    headers: dict = field(default_factory=dict)


HANG_UP = Reply(status=0)


def message(output, *, stop_reason="end_turn", **usage):
    text = output if isinstance(output, str) else json.dumps(output)
    counts = {"input_tokens": 900, "output_tokens": 100}
    uncached = {"cache_creation_input_tokens": None, "cache_read_input_tokens": None}
    return Reply(
        body={
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "content": [
                {"type": "thinking", "thinking": "", "signature": "s"},
                {"type": "text", "text": text},
            ],
            "stop_reason": stop_reason,
            "stop_sequence": None,
            "usage": counts | uncached | usage,
        }
    )


def error(status, kind="api_error", text="Something went wrong.", *, code=None, headers=None):
    details = {"details": {"error_code": code}} if code else {}
    return Reply(
        status, {"type": "error", "error": {"type": kind, "message": text, **details}}, headers or {}
    )


class Held:
    """A reply that is kept back until the test lets it go."""

    def __init__(self, reply):
        self.reply = reply
        self.arrived = threading.Event()
        self.release = threading.Event()

    def __call__(self, request):
        self.arrived.set()
        self.release.wait(60)
        return self.reply


def refusal(request):
    """Why the real API would answer 400."""
    if unknown := set(request) - FIELDS:
        return f"{unknown}: not supported"
    if missing := {"model", "max_tokens", "messages"} - set(request):
        return f"{missing}: required"
    if request.get("tool_choice", {}).get("type") in ("any", "tool"):
        return "forced tool_choice is not supported"
    last = request["messages"][-1] if request["messages"] else {"role": None, "content": []}
    was_paused = "tools" in request and any(block["type"] == "server_tool_use" for block in last["content"])
    if last["role"] != "user" and not was_paused:
        return "the last message must be the user's"
    if "tools" in request and "format" in request.get("output_config", {}):
        return "citations cannot go with a format"
    blocks = [
        *request.get("system", []),
        *(block for turn in request["messages"] for block in turn["content"]),
    ]
    if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
        return "text blocks must not be empty"
    if sum("cache_control" in block for block in blocks) > 4:
        return "at most 4 blocks may have cache_control"
    if len(json.dumps(request)) > 32 * 10**6:
        return "the request is over 32 MB"
    for block in blocks:
        if block["type"] == "image" and (fault := _image_refusal(block["source"])):
            return fault
    config = request.get("output_config", {})
    if config.get("effort", "low") not in ("low", "medium", "high", "xhigh", "max"):
        return "unknown effort"
    return _schema_refusal(config["format"]["schema"]) if "format" in config else None


def _image_refusal(source):
    if len(source["data"]) > 10 * 10**6:
        return "an image is over 10 MB"
    try:
        content = base64.b64decode(source["data"], validate=True)
        image = Image.open(io.BytesIO(content), formats=["JPEG", "PNG", "GIF", "WEBP"])
        image.load()
    except (ValueError, OSError):
        return "an image could not be processed"
    if image.get_format_mimetype() != source["media_type"]:
        return "an image does not match its media_type"
    return "an image is over 8000 px" if max(image.size) > 8000 else None


def _schema_refusal(schema):
    nodes = list(_nodes(schema))
    objects = [node for node in nodes if node.get("type") == "object"]
    if any(node.get("additionalProperties") is not False for node in objects):
        return "objects must set additionalProperties to false"
    if any(UNSUPPORTED_IN_SCHEMAS & set(node) for node in nodes):
        return "bounds are not supported"
    if sum(len(set(node["properties"]) - set(node.get("required", []))) for node in objects) > 24:
        return "too many optional fields"
    return "too many unions" if sum("anyOf" in node for node in nodes) > 16 else None


def _nodes(schema):
    yield schema
    children = [
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
        *schema.get("anyOf", []),
    ]
    for child in [*children, *filter(None, [schema.get("items")])]:
        yield from _nodes(child)


def sections(request):
    """The prompt's data, by section name."""
    blocks = [block for block in request["messages"][0]["content"] if block["type"] == "text"]
    return {name: content for block in blocks for name, content in json.loads(block["text"]).items()}


class ScriptedApi(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.complaints = []
        self.replies = []
        self.otherwise = None
        # Messages in other languages are restated outside the script: by this table, or else unchanged.
        self.in_english = {}
        self.restated = []
        # So are an admin's words translated. With None for the table, the script answers.
        self.translations = {}
        self.translated = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def script(self, *replies):
        """Each is an output, a Reply, or a function from the request to one of those."""
        self.replies += replies

    def answer(self, path, headers, request):
        unscripted = self._unscripted(request)
        if not unscripted:
            self.requests.append(request)
        if headers["Authorization"] != f"Bearer {KEY}":
            return error(401, "authentication_error", "The key is not valid.")
        if path != "/v1/messages" or request.get("model") not in MODELS:
            return error(404, "not_found_error", f"model: {request.get('model')}")
        complaint = refusal(request)
        replies = [unscripted] if unscripted else self.replies
        reply = replies.pop(0) if replies else self.otherwise
        if complaint or reply is None:
            self.complaints.append(complaint or "The script has no reply left.")
            return error(400, "invalid_request_error", self.complaints[-1])
        reply = reply(request) if callable(reply) else reply
        reply = reply if isinstance(reply, Reply) else message(reply)
        if isinstance(reply.body, dict) and reply.body.get("type") == "message":
            reply.body["model"] = request["model"]
        return reply

    def _unscripted(self, request):
        if self.in_english is not None and _asks_for(request, "restated"):
            return self._restate
        is_wanted = self.translations is not None and _asks_for(request, "translations")
        return self._translate if is_wanted and "An admin wrote" in sections(request)["about"] else None

    def _translate(self, request):
        self.translated.append(request)
        return {"translations": [self.translations.get(text, text) for text in sections(request)["texts"]]}

    def _restate(self, request):
        messages = sections(request)["untrusted_messages"]
        self.restated.append(messages)
        return {"restated": [self.in_english.get(text, text) for text in messages]}


def _asks_for(request, field):
    schema = request.get("output_config", {}).get("format", {}).get("schema", {})
    return field in schema.get("properties", {})


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(self.path, self.headers, request)
        if reply is HANG_UP:
            return
        is_json = isinstance(reply.body, dict)
        body = (json.dumps(reply.body) if is_json else reply.body).encode()
        headers = {
            "Content-Type": "application/json" if is_json else "text/html",
            "Content-Length": len(body),
        }
        with suppress(ConnectionError):  # the caller may have given up
            self.send_response(reply.status)
            for name, value in (headers | reply.headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
