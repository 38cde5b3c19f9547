"""The guard is tested with a stand-in resolver, and nothing here connects beyond its own loopback server."""

import socket
import ssl
import subprocess
import threading
from ipaddress import ip_address

import anyio
import httpx2
import pytest

from support import outbound
from tests.needs import program
from tests.tool_service import Response, ToolService

PUBLIC = ["93.184.216.34", "2606:2800:220:1::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"]
NOT_PUBLIC = """
    0.0.0.0 127.0.0.1 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.9 198.18.0.1 224.0.0.1
    255.255.255.255 :: ::1 fe80::1 fe80::1%1 fec0::1 fd00::1 ff0e::1 ::10.0.0.1 ::ffff:10.0.0.1
    ::ffff:0:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:a00:1:: 2001::1 2001:db8::1
"""


@pytest.fixture(autouse=True)
def names(monkeypatch):
    """names[host] is its addresses, or a function that gives them. No name server is asked."""
    names, resolve = {}, socket.getaddrinfo

    def look_up(host, port, *args, **options):
        found = names.get(host.decode() if isinstance(host, bytes) else host, [host])
        numeric = {"type": socket.SOCK_STREAM, "flags": socket.AI_NUMERICHOST}
        return [resolve(address, port, **numeric)[0] for address in (found() if callable(found) else found)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return names


def get(url, seconds=30):
    return outbound.send(httpx2.Request("GET", url), seconds=seconds)


def get_async(url):
    async def run():
        async with httpx2.AsyncClient(transport=outbound.AsyncTransport(seconds=30)) as client:
            await client.get(url)

    anyio.run(run)


@pytest.mark.parametrize("address", PUBLIC + NOT_PUBLIC.split())
def test_which_addresses_are_public(address):
    assert outbound.is_public(ip_address(address)) == (address in PUBLIC)


@pytest.mark.parametrize(
    "host", ["2130706433", "0x7f.1", "127.1", "017700000001", "[::ffff:7f00:1]", "mixed"]
)
def test_no_spelling_or_second_answer_gets_past(names, host):
    names["mixed"] = [PUBLIC[0], "10.0.0.1"]

    with pytest.raises(outbound.Failure, match="not a public address"):
        outbound.checked_addresses(httpx2.URL(f"http://{host}/"))


def test_a_public_host_needs_no_entry_and_an_unknown_one_is_named(names):
    names["api.test"] = PUBLIC[:1]

    assert outbound.checked_addresses(httpx2.URL("https://api.test/")) == PUBLIC[:1]
    with pytest.raises(outbound.Failure, match=r"other\.test was not found"):
        outbound.checked_addresses(httpx2.URL("https://other.test/"))


@pytest.mark.parametrize(
    ("entry", "url", "is_allowed"),
    [
        ("API.test", "http://api.test:81", True),
        ("api.test:443", "https://api.test", True),
        ("[fd00::1]:81", "http://[fd00::1]:81", True),
        ("fd00::1", "http://[fd00::1]", True),
        ("api.test:443", "http://api.test", False),
        ("test", "http://api.test", False),
        ("fd00::1:81", "http://[fd00::1]:81", False),
    ],
)
def test_an_entry_allows_its_host_or_just_one_port(names, settings, entry, url, is_allowed):
    names["api.test"], settings.OUTBOUND_ALLOWED_HOSTS = ["fd00::1"], [entry]

    if is_allowed:
        assert outbound.checked_addresses(httpx2.URL(url)) == ["fd00::1"]
    else:
        with pytest.raises(outbound.Failure, match="OUTBOUND_ALLOWED_HOSTS"):
            outbound.checked_addresses(httpx2.URL(url))


def test_a_refused_host_gets_no_request():
    with ToolService() as service, pytest.raises(outbound.Failure) as failure:
        get(service.url)

    assert (failure.value.was_sent, service.requests) == (False, [])


@pytest.mark.parametrize("get", [get, get_async])
def test_it_connects_to_the_address_that_it_checked(get, names, service, settings):
    settings.OUTBOUND_ALLOWED_HOSTS = ["api.test"]
    names["api.test"] = iter([["127.0.0.1"], []]).__next__

    get(f"http://api.test:{service.port}/")

    assert service.requests[0].headers["Host"] == f"api.test:{service.port}"


def test_no_proxy_is_used_and_no_cookie_kept(service, monkeypatch):
    service.routes["/"] = Response(headers={"Set-Cookie": "who=ann"})
    with ToolService() as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        get(service.url)
        get(service.url)

    assert ([request.headers["Cookie"] for request in service.requests], proxy.requests) == ([None, None], [])


@pytest.mark.parametrize("slow_step", ["getaddrinfo", "create_connection"])
def test_nothing_goes_out_after_the_deadline_was_reported(service, monkeypatch, slow_step):
    step, reported, threads = getattr(socket, slow_step), threading.Event(), []

    def stall(*args, **options):
        threads.append(threading.current_thread())
        reported.wait(10)
        return step(*args, **options)

    monkeypatch.setattr(socket, slow_step, stall)
    with pytest.raises(outbound.Failure, match="did not answer") as failure:
        get(service.url, seconds=0.3)
    reported.set()
    threads[0].join(10)

    assert (failure.value.was_sent, service.requests) == (False, [])


def test_an_answer_may_have_exactly_one_megabyte(service):
    service.routes = {"/fits": Response(body=b"a" * 2**20), "/over": Response(body=b"a" * (2**20 + 1))}

    assert len(get(f"{service.url}/fits").body) == 2**20
    with pytest.raises(outbound.Failure, match="larger than 1 MB"):
        get(f"{service.url}/over")


@pytest.mark.parametrize("get", [get, get_async])
def test_the_certificate_is_checked_against_the_name(get, names, settings, tmp_path, monkeypatch):
    program("openssl")
    make = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=api.test -addext"
    subprocess.run([*make.split(), "subjectAltName=DNS:api.test"], cwd=tmp_path, check=True)
    tls, asked_for = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), []
    tls.load_cert_chain(tmp_path / "cert", tmp_path / "key")
    tls.sni_callback = lambda connection, name, context: asked_for.append(name)
    names["api.test"] = names["other.test"] = ["127.0.0.1"]
    settings.OUTBOUND_ALLOWED_HOSTS = list(names)

    with ToolService(tls) as service:
        with pytest.raises(outbound.Failure, match="certificate verify failed"):
            get(f"https://api.test:{service.port}/")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert"))
        monkeypatch.setattr(outbound, "_tls", httpx2.create_ssl_context)  # not the cached one
        get(f"https://api.test:{service.port}/")
        with pytest.raises(outbound.Failure, match="Hostname mismatch") as failure:
            get(f"https://other.test:{service.port}/")

    assert asked_for == ["api.test", "api.test", "other.test"]
    assert (len(service.requests), failure.value.was_sent) == (1, False)
