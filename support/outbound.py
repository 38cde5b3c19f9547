"""All HTTP requests to addresses that an admin typed go through this module.

It uses httpx2's bare transport, which follows no redirect, keeps no cookie and knows no proxy.
"""

import functools
import socket
import threading
from contextlib import closing, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

import httpx2
from django.conf import settings

from support.deadlines import call_within

LARGEST_RESPONSE = 2**20

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Some versions of Python call these global, but they are not public. The last is Azure's host agent.
_SPECIAL = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32")]

_tls = functools.cache(httpx2.create_ssl_context)


class Failure(Exception):
    """No whole answer came. The text holds nothing of the request's headers or of the answer."""

    was_sent = False  # Some of the request may have reached the service.
    status: int | None = None  # It is set if the answer's headers arrived.


@dataclass(frozen=True)
class Answer:
    status: int
    content_type: str
    body: bytes
    charset: str | None = None
    retry_after: str = ""
    has_next_page: bool = False


def send(request: httpx2.Request, *, seconds: float) -> Answer:
    """Returns the answer, whatever its status, or raises Failure. Either way it closes the connection."""
    exchange = _Exchange(request, seconds)
    try:
        try:
            return call_within(max(seconds, 0), exchange.run)
        finally:
            exchange.hang_up()
    except (Failure, httpx2.HTTPError, OSError) as error:
        failure = Failure(_explain(error, request.url.host, seconds))
        failure.was_sent, failure.status = exchange.was_sent, exchange.status
        raise failure from None


def url_error(url: httpx2.URL) -> str | None:
    if url.scheme not in ("http", "https") or not url.host:
        return "The URL must start with https:// or http:// and a host."
    if url.userinfo:
        return "The URL cannot hold a user name or password."
    if url.port is not None and not 0 < url.port < 2**16:
        return "The URL's port must be from 1 to 65535."
    return None


def is_same_origin(first: httpx2.URL, second: httpx2.URL) -> bool:
    return (first.scheme, first.host, first.port) == (second.scheme, second.host, second.port)


def checked_addresses(url: httpx2.URL) -> list[str]:
    """Returns the IP addresses to connect to. It checks them as resolved, so no odd spelling gets past."""
    if error := url_error(url):
        raise Failure(error)
    port = url.port or (443 if url.scheme == "https" else 80)
    try:
        answers = socket.getaddrinfo(url.raw_host, port, type=socket.SOCK_STREAM)
    except OSError:
        raise Failure(f"The host {url.host} was not found.") from None
    addresses = list(dict.fromkeys(str(answer[4][0]) for answer in answers))
    if not _is_allowed(url.host, port) and not all(is_public(ip_address(found)) for found in addresses):
        raise Failure(f"{url.host} is not a public address. To call it, add it to OUTBOUND_ALLOWED_HOSTS.")
    return addresses


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address not in _GLOBAL_UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in n for n in _SPECIAL)


def _is_allowed(host: str, port: int) -> bool:
    written = f"[{host}]" if ":" in host else host
    return any(
        entry.lower() in (host, written, f"{written}:{port}") for entry in settings.OUTBOUND_ALLOWED_HOSTS
    )


def _explain(error: Exception, host: str, seconds: float) -> str:
    match error:
        case Failure():
            return str(error)
        case TimeoutError() | httpx2.TimeoutException():
            return f"{host} did not answer within {max(seconds, 0):.3g} s."
        case httpx2.ConnectError():
            return f"Could not connect to {host}: {error}"
        case httpx2.DecodingError():
            return f"The answer from {host} could not be decompressed."
    return f"The connection to {host} broke before a whole HTTP answer came."


class _Exchange:
    """One request, run on another thread, that the waiting thread can cut off at any point."""

    def __init__(self, request: httpx2.Request, seconds: float) -> None:
        self.request, self.seconds = request, seconds
        self.was_sent = False
        self.status: int | None = None
        self._lock = threading.Lock()
        self._is_over = seconds <= 0
        self._sockets: list[socket.socket] = []

    def run(self) -> Answer:
        *earlier, last = addresses = checked_addresses(self.request.url)
        for address in earlier:
            # Nothing has been sent when connecting fails, so the next address is safe to try.
            with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
                return self._send_to(address, connect_within=self.seconds / len(addresses))
        return self._send_to(last, connect_within=self.seconds)

    def hang_up(self) -> None:
        with self._lock:
            self._is_over = True
            for line in self._sockets:
                # Unlike close(), this wakes a thread that is reading, and fails its next write.
                with line, suppress(OSError):
                    line.shutdown(socket.SHUT_RDWR)

    def _send_to(self, address: str, *, connect_within: float) -> Answer:
        url = self.request.url
        pinned = httpx2.Request(
            self.request.method,
            url.copy_with(host=address),  # a second look-up could give another answer
            headers=self.request.headers,
            content=self.request.content,
            extensions={
                "sni_hostname": url.raw_host.decode(),
                "timeout": httpx2.Timeout(self.seconds, connect=connect_within).as_dict(),
                "trace": self._trace,
            },
        )
        with (
            httpx2.HTTPTransport(verify=_tls()) as transport,
            closing(transport.handle_request(pinned)) as response,
        ):
            self.status, body = response.status_code, bytearray()
            for chunk in response.iter_bytes():  # decompressed a bounded piece at a time
                body += chunk
                if len(body) > LARGEST_RESPONSE:
                    raise Failure("The answer is larger than 1 MB.")
        content_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        retry_after = response.headers.get("Retry-After", "")
        charset, has_next = response.charset_encoding, "next" in response.links
        return Answer(response.status_code, content_type, bytes(body), charset, retry_after, has_next)

    def _trace(self, event: str, details: dict[str, Any]) -> None:
        with self._lock:
            if event == "connection.connect_tcp.complete":
                stream = details["return_value"]
                if self._is_over:
                    stream.close()
                    raise TimeoutError
                # The socket is duplicated, because TLS takes the original over.
                self._sockets.append(stream.get_extra_info("socket").dup())
            elif event in ("connection.connect_tcp.started", "http11.send_request_headers.started"):
                if self._is_over:
                    raise TimeoutError
                self.was_sent = event.startswith("http11")
