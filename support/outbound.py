"""All HTTP requests to addresses that an admin typed go through this module.

Call `send`, or give a library's httpx2 client a `Transport` or an `AsyncTransport`. They reach only allowed
addresses, end at a deadline, cap each answer, keep no cookie and know no proxy.
"""

import functools
import socket
import threading
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any

import anyio
import httpx2
from django.utils.functional import cached_property

from support.addresses import checked_addresses, is_public, url_error
from support.deadlines import call_within
from support.exchanges import CANNOT_CONNECT, Deadline, Exchange, Failure, is_same_origin

__all__ = [
    "Answer",
    "AsyncTransport",
    "Deadline",
    "Failure",
    "Transport",
    "checked_addresses",
    "is_public",
    "is_same_origin",
    "send",
    "url_error",
]

MOST_REDIRECTS = 5

_tls = functools.cache(httpx2.create_ssl_context)


@dataclass(frozen=True)
class Answer:
    status: int
    content_type: str
    body: bytes
    charset: str | None = None
    retry_after: str = ""
    has_next_page: bool = False


def send(request: httpx2.Request, *, seconds: float) -> Answer:
    """Returns the whole answer, or raises Failure, as it does for a redirect. It closes the connection."""
    with closing(Transport(seconds=seconds, redirects=0).handle_request(request)) as response:
        body = response.read()
    return Answer(
        status=response.status_code,
        content_type=response.headers.get("Content-Type", "").partition(";")[0].strip().lower(),
        body=body,
        charset=response.charset_encoding,
        retry_after=response.headers.get("Retry-After", ""),
        has_next_page=any("next" in link.get("rel", "").lower().split() for link in response.links.values()),
    )


class _Guarded:
    def __init__(self, *, seconds: float, redirects: int = MOST_REDIRECTS) -> None:
        """The seconds start now, and are for all its requests together. The redirects are for each GET."""
        self.exchanges: list[Exchange] = []  # A library may swallow an error, or not say what it has sent.
        self._deadline, self._redirects = Deadline(seconds), redirects

    def _begin(self, request: httpx2.Request) -> Exchange:
        self.exchanges.append(exchange := Exchange(request, self._deadline, self._redirects))
        return exchange


class Transport(_Guarded, httpx2.BaseTransport):
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        exchange = self._begin(request)
        line = _Line(exchange)
        with exchange.explaining():
            try:
                response = call_within(exchange.deadline.left, line.open)
            except BaseException:
                line.hang_up()
                raise
        return exchange.answer(response, _Body(exchange, response, line))


class _Line:
    """Sends a request from another thread. The waiting thread can cut it off at any point."""

    def __init__(self, exchange: Exchange) -> None:
        self._exchange = exchange
        self._lock = threading.Lock()
        self._is_over = False
        self._sockets: list[socket.socket] = []

    def open(self) -> httpx2.Response:
        while (response := self._send_hop()).has_redirect_location:
            response.close()
            self._exchange.follow(response)
        return response

    def hang_up(self) -> None:
        with self._lock:
            self._is_over = True
            while self._sockets:
                # Unlike close(), this wakes a thread that is reading, and fails its next write.
                with self._sockets.pop() as line, suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)

    def _send_hop(self) -> httpx2.Response:
        *earlier, last = addresses = checked_addresses(self._exchange.hop.url)
        pinned = functools.partial(self._exchange.pinned, trace=self._trace)
        # This pool keeps nothing, so the connection closes with the response.
        pool = httpx2.HTTPTransport(verify=_tls(), limits=httpx2.Limits(max_keepalive_connections=0))
        for address in earlier:
            # Nothing has been sent when connecting fails, so the next address is safe to try.
            with suppress(*CANNOT_CONNECT):
                return pool.handle_request(pinned(address, among=len(addresses)))
        return pool.handle_request(pinned(last, among=1))

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        with self._lock:
            self._exchange.note(event)
            if event == "connection.connect_tcp.complete":
                stream = details["return_value"]
                if self._is_over:
                    stream.close()
                    raise TimeoutError
                # The socket is duplicated, because TLS takes the original over.
                self._sockets.append(stream.get_extra_info("socket").dup())


class _Body(httpx2.SyncByteStream):
    def __init__(self, exchange: Exchange, response: httpx2.Response, line: _Line) -> None:
        self._exchange, self._response, self._line = exchange, response, line
        # A socket's timeout never stops an answer that trickles in.
        self._timer = threading.Timer(exchange.deadline.left, line.hang_up)
        self._timer.daemon = True
        self._timer.start()

    def __iter__(self) -> Iterator[bytes]:
        with self._exchange.explaining():
            yield from map(self._exchange.counted, self._response.iter_bytes())
            self._exchange.check_time()  # An answer of no stated length seems whole when it is cut off.

    def close(self) -> None:
        self._timer.cancel()
        self._line.hang_up()
        self._response.close()


class AsyncTransport(_Guarded, httpx2.AsyncBaseTransport):
    """It keeps its connections open until it is closed, since an MCP call is several requests."""

    @cached_property
    def _pools(self) -> dict[str, httpx2.AsyncHTTPTransport]:
        """Two hosts may share an address, and a certificate was checked for only one of them."""
        return defaultdict(lambda: httpx2.AsyncHTTPTransport(verify=_tls()))

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        exchange = self._begin(request)
        with exchange.explaining(), anyio.fail_after(exchange.deadline.left):
            while (response := await self._send_hop(exchange)).has_redirect_location:
                await response.aclose()
                exchange.follow(response)
        return exchange.answer(response, _AsyncBody(exchange, response))

    async def aclose(self) -> None:
        for pool in self._pools.values():
            await pool.aclose()

    async def _send_hop(self, exchange: Exchange) -> httpx2.Response:
        async def trace(event: str, details: dict[str, Any]) -> None:
            exchange.note(event)

        url = exchange.hop.url
        addresses = await anyio.to_thread.run_sync(checked_addresses, url, abandon_on_cancel=True)
        pool, pinned = self._pools[url.host], functools.partial(exchange.pinned, trace=trace)
        for address in addresses[:-1]:
            with suppress(*CANNOT_CONNECT):
                return await pool.handle_async_request(pinned(address, among=len(addresses)))
        return await pool.handle_async_request(pinned(addresses[-1], among=1))


class _AsyncBody(httpx2.AsyncByteStream):
    def __init__(self, exchange: Exchange, response: httpx2.Response) -> None:
        self._exchange, self._response = exchange, response

    async def __aiter__(self) -> AsyncIterator[bytes]:
        chunks = self._response.aiter_bytes()
        with self._exchange.explaining():
            while True:
                with anyio.fail_after(self._exchange.deadline.left):  # A cancel scope cannot span a yield.
                    chunk = await anext(chunks, None)
                if chunk is None:
                    return
                yield self._exchange.counted(chunk)

    async def aclose(self) -> None:
        await self._response.aclose()
