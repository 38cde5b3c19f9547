"""The rules of one outbound request, apart from the waiting, so that both transports share them."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import httpx2

LARGEST_RESPONSE = 2**20
CANNOT_CONNECT = (httpx2.ConnectError, httpx2.ConnectTimeout)

# A key can be in a header of any name, so only these follow a redirect to another origin.
_HARMLESS_HEADERS = {"accept", "accept-encoding", "accept-language", "user-agent"}


class Failure(httpx2.TransportError):
    """No whole answer came. The text holds nothing of the request's headers or of the answer's body."""

    was_sent = False  # Some of the request may have reached the service.
    status: int | None = None  # It is set if the answer's headers arrived.


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.seconds = max(seconds, 0)
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0)


def is_same_origin(first: httpx2.URL, second: httpx2.URL) -> bool:
    return (first.scheme, first.host, first.port) == (second.scheme, second.host, second.port)


class Exchange:
    """A request, and what has come of it so far."""

    def __init__(self, request: httpx2.Request, deadline: Deadline, redirects: int) -> None:
        self.request = request
        self.hop = request  # After a redirect, this is the request to the new address.
        self.deadline = deadline
        self.was_sent = False
        self.status: int | None = None
        self.failure: Failure | None = None
        self._redirects_left = redirects
        self._size = 0

    def pinned(self, address: str, *, among: int, trace: Callable[..., Any]) -> httpx2.Request:
        """Connects to the address that was checked, since a second look-up could give another."""
        url, left = self.hop.url, self.deadline.left
        extensions = {
            "sni_hostname": url.raw_host.decode(),
            "timeout": httpx2.Timeout(left, connect=left / among).as_dict(),
            "trace": trace,
        }
        return httpx2.Request(
            self.hop.method,
            url.copy_with(host=address),
            headers=self.hop.headers,
            stream=self.hop.stream,
            extensions=extensions,
        )

    def note(self, event: str) -> None:
        """Takes httpcore's trace events. Nothing sets out once the time is up."""
        is_sending = event == "http11.send_request_headers.started"
        if is_sending or event == "connection.connect_tcp.started":
            self.check_time()
            self.was_sent |= is_sending

    def check_time(self) -> None:
        if not self.deadline.left:
            raise TimeoutError

    def follow(self, redirect: httpx2.Response) -> None:
        """Raises Failure for one that it does not follow, or a library would follow it by its own rules."""
        self.status = redirect.status_code
        here = self.hop.url
        there = here.join(redirect.headers["Location"])
        # A change may have been made before the redirect, so it is never sent again.
        is_repeatable = self.hop.method in ("GET", "HEAD")
        if not (is_repeatable and self._redirects_left) or (here.scheme, there.scheme) == ("https", "http"):
            shown = there.copy_with(userinfo=b"", query=None, fragment=None)
            raise Failure(f"{here.host} redirects to {str(shown)[:200]}, and this is not followed.")
        headers = [
            (name, value)
            for name, value in self.hop.headers.multi_items()
            if name in _HARMLESS_HEADERS
            or (is_same_origin(here, there) and name not in ("content-length", "transfer-encoding"))
        ]
        self.hop = httpx2.Request(self.hop.method, there, headers=headers)
        self.status = None
        self._redirects_left -= 1

    def answer(
        self, response: httpx2.Response, body: httpx2.SyncByteStream | httpx2.AsyncByteStream
    ) -> httpx2.Response:
        """The body is decompressed here, where it is counted. No cookie reaches the client's jar."""
        self.status = response.status_code
        headers = response.headers.copy()
        headers.pop("Set-Cookie", None)
        if headers.pop("Content-Encoding", None):
            headers.pop("Content-Length", None)
        return httpx2.Response(response.status_code, headers=headers, stream=body)

    def counted(self, chunk: bytes) -> bytes:
        self._size += len(chunk)
        if self._size > LARGEST_RESPONSE:
            raise Failure("The answer is larger than 1 MB.")
        return chunk

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turns any error of the network into a Failure."""
        try:
            yield
        except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError, OSError) as error:
            self.failure = Failure(self._explain(error), request=self.request)
            self.failure.was_sent, self.failure.status = self.was_sent, self.status
            raise self.failure from None

    def _explain(self, error: Exception) -> str:
        host = self.hop.url.raw_host.decode()
        if isinstance(error, Failure):
            return str(error)
        if isinstance(error, TimeoutError | httpx2.TimeoutException) or not self.deadline.left:
            return f"{host} did not answer within {self.deadline.seconds:.3g} s."
        match error:
            case httpx2.ConnectError():
                return f"Could not connect to {host}: {error}"
            case httpx2.DecodingError():
                return f"The answer from {host} could not be decompressed."
            case httpx2.InvalidURL() | UnicodeError():
                return f"{host} redirects to something that is not a URL."
        return f"The connection to {host} broke before a whole HTTP answer came."
