"""Says which addresses an outbound request may reach."""

import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx2
from django.conf import settings

from support.exchanges import Failure

_NAT64 = ip_network("64:ff9b::/96")
_GLOBAL_UNICAST = ip_network("2000::/3")
# Some versions of Python call these global, but they are not public. The last is Azure's host agent.
_SPECIAL = [ip_network(n) for n in ("192.0.0.0/24", "192.88.99.0/24", "3fff::/20", "168.63.129.16/32")]


def url_error(url: httpx2.URL) -> str | None:
    if url.scheme not in ("http", "https") or not url.host:
        return "The URL must start with https:// or http:// and a host."
    if url.userinfo:
        return "The URL cannot hold a user name or password."
    if url.port is not None and not 0 < url.port < 2**16:
        return "The URL's port must be from 1 to 65535."
    return None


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
