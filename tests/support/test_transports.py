"""Each test runs with both transports, inside a client as a library would hold it, against loopback."""

import gzip
import threading

import anyio
import httpx2
import pytest

from support import outbound
from support.exchanges import Exchange
from tests.tool_service import Response, ToolService

KEYS = {"Authorization": "Bearer secret", "X-API-Key": "secret", "Cookie": "who=ann"}


def through_transport(method, urls, on_chunk, **limits):
    transport = outbound.Transport(**limits)
    with httpx2.Client(transport=transport, headers=KEYS, follow_redirects=True) as client:
        for url in urls:
            with client.stream(method, url) as response:
                for chunk in response.iter_bytes():
                    on_chunk(chunk)
    return client


def through_async_transport(method, urls, on_chunk, **limits):
    async def run():
        transport = outbound.AsyncTransport(**limits)
        async with httpx2.AsyncClient(transport=transport, headers=KEYS, follow_redirects=True) as client:
            for url in urls:
                async with client.stream(method, url) as response:
                    async for chunk in response.aiter_bytes():
                        on_chunk(chunk)
        return client

    return anyio.run(run)


@pytest.fixture(params=[through_transport, through_async_transport])
def fetch(request):
    def fetch(*urls, method="GET", seconds=30, on_chunk=None):
        chunks = []
        fetch.client = request.param(method, urls, on_chunk or chunks.append, seconds=seconds)
        return b"".join(chunks)

    return fetch


def redirect(to, status=302):
    return Response(status, headers={"Location": to})


def test_an_answer_is_handed_on_as_it_arrives(fetch, service):
    has_first, chunks = threading.Event(), []

    def events():
        yield b"first"
        yield b"second" if has_first.wait(10) else b"late"

    service.routes["/"] = Response(body=events())
    fetch(service.url, on_chunk=lambda chunk: (chunks.append(chunk), has_first.set()))

    assert chunks == [b"first", b"second"]


def test_the_cap_counts_decompressed_bytes_for_each_answer(fetch, service):
    for path, size in (("/fits", 2**20), ("/over", 2**20 + 1)):
        service.routes[path] = Response(body=gzip.compress(b"a" * size), headers={"Content-Encoding": "gzip"})

    assert fetch(f"{service.url}/fits", f"{service.url}/fits") == b"a" * 2**21
    with pytest.raises(outbound.Failure, match="larger than 1 MB") as failure:
        fetch(f"{service.url}/over")
    assert (failure.value.was_sent, failure.value.status) == (True, 200)


@pytest.mark.parametrize("trickles", [True, False])
def test_the_deadline_ends_silence_and_a_trickle(fetch, service, trickles):
    drops = (b" " for _ in iter(lambda: service.stopping.wait(0.02), True))
    service.routes["/"] = Response(body=drops) if trickles else lambda _: service.stopping.wait() and None

    with pytest.raises(outbound.Failure, match=r"did not answer within 0\.5 s"):
        fetch(service.url, seconds=0.5)


def test_a_host_that_is_not_allowed_gets_nothing_even_by_a_redirect(fetch, service):
    with ToolService() as other:
        service.routes["/"] = redirect(other.url)
        for url, was_sent in ((other.url, False), (service.url, True)):
            with pytest.raises(outbound.Failure, match="not a public address") as failure:
                fetch(url)
            assert failure.value.was_sent == was_sent

    assert other.requests == []


def test_credentials_follow_a_redirect_only_while_it_stays_at_their_origin(fetch, service, settings):
    with ToolService() as other:
        settings.OUTBOUND_ALLOWED_HOSTS = [service.host, other.host]
        service.routes = {"/": redirect("a"), "/a": redirect(f"{other.url}/b"), "/c": Response(body="here")}
        other.routes["/b"] = redirect(f"{service.url}/c")
        assert fetch(service.url) == b"here"

    seen = {each.path: [each.headers[name] for name in KEYS] for each in service.requests + other.requests}
    assert seen == {"/": [*KEYS.values()], "/a": [*KEYS.values()], "/b": [None] * 3, "/c": [None] * 3}
    assert other.requests[0].headers["Host"] == other.host


@pytest.mark.parametrize("status", [301, 303, 307])
def test_a_change_is_never_sent_again_by_a_redirect(fetch, service, status):
    service.routes["/"] = redirect("/new?token=secret", status)

    with pytest.raises(outbound.Failure, match=f"redirects to {service.url}/new, and") as failure:
        fetch(service.url, method="POST")

    assert (len(service.requests), failure.value.status) == (1, status)


@pytest.mark.parametrize(
    ("to", "requests", "cause"),
    [
        ("/", 6, "not followed"),
        ("ftp://127.0.0.1/", 1, "must start with"),
        ("//127.0.0.1:x/", 1, "not a URL"),
    ],
)
def test_a_loop_or_a_bad_redirect_is_a_failure(fetch, service, to, requests, cause):
    service.routes["/"] = redirect(to)

    with pytest.raises(outbound.Failure, match=cause):
        fetch(service.url)

    assert len(service.requests) == requests


def test_a_redirect_cannot_leave_https():
    exchange = Exchange(httpx2.Request("GET", "https://api.test/"), outbound.Deadline(1), redirects=5)

    with pytest.raises(outbound.Failure, match="not followed"):
        exchange.follow(httpx2.Response(302, headers={"Location": "http://api.test/"}))


def test_a_client_gets_no_cookie_and_uses_no_proxy(fetch, service, monkeypatch):
    service.routes["/"] = Response(headers={"Set-Cookie": "who=bob"})
    with ToolService() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        fetch(service.url)

    assert (dict(fetch.client.cookies), proxy.requests) == ({}, [])
