"""Stands in for a product's own service, so that no scenario calls the real one."""

import json
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any

from django.db.models.signals import post_save
from django.test import override_settings

from agents.models import Check
from support.models import Product


@contextmanager
def scripted_tools(product: Product, results: Mapping[str, list[Any]]) -> Iterator[None]:
    """Switches on only the named tools, for the block. Their URLs are lost, so use a throwaway database."""
    with _Service(results) as service:
        host = f"127.0.0.1:{service.server_port}"
        product.tools.update(enabled=False)
        for key in results:
            product.tools.filter(key=key).update(enabled=True, url=f"http://{host}/{key}", credential="")
        threading.Thread(target=service.serve_forever, args=[0.01], daemon=True).start()
        post_save.connect(service.note_check, Check)
        try:
            with override_settings(OUTBOUND_ALLOWED_HOSTS=[host]):
                yield
        finally:
            post_save.disconnect(service.note_check, Check)
            service.shutdown()
            product.tools.update(enabled=False)


class _Service(HTTPServer):
    def __init__(self, results: Mapping[str, list[Any]]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self._left = {key: list(each) for key, each in results.items()}
        self._last: dict[str, Any] = {}
        self._rechecks: set[str] = set()  # Each is known by its idempotency key.

    def note_check(self, instance: Check, **kwargs: Any) -> None:
        if instance.phase == Check.Phase.RECHECK:
            self._rechecks.add(str(instance.call.idempotency_key))

    def next_result(self, key: str, idempotency_key: str) -> Any:
        """The last result answers every later call. A check just before a change repeats the last JSON."""
        if idempotency_key not in self._rechecks or not isinstance(self._last.get(key), dict):
            left = self._left.get(key, [404])
            self._last[key] = left.pop(0) if len(left) > 1 else left[0]
        return self._last[key]


class _Handler(BaseHTTPRequestHandler):
    server: _Service

    def answer(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        result = self.server.next_result(
            self.path.partition("?")[0].lstrip("/"), self.headers["Idempotency-Key"]
        )
        status, body = (result, {}) if isinstance(result, int) else (200, result)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer

    def log_message(self, format: str, *args: Any) -> None:
        pass
