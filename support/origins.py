"""A site's origin, written exactly as a browser sends it, so that comparing two is comparing strings."""

import re
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.http import HttpRequest

DEFAULT_PORTS = {"http": 80, "https": 443}
# A content security policy can name nothing else, and an origin is written into one.
HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


def own_origins(request: HttpRequest) -> list[str]:
    return [*settings.CSRF_TRUSTED_ORIGINS, f"{request.scheme}://{request.get_host()}"]


def clean_origin(written: str) -> str:
    """Accepts any letter case, a closing slash and a default port. With no scheme, it means https."""
    if "*" in written:
        raise ValidationError(f"“{written}” has a wildcard. List each site by its full name.")
    not_a_site = ValidationError(f"“{written}” is not a site's address, such as https://app.example.com.")
    try:
        parts = urlsplit(written if "://" in written else f"https://{written}")
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        raise not_a_site from None
    if parts.scheme not in DEFAULT_PORTS or not HOST.fullmatch(host) or "@" in parts.netloc:
        raise not_a_site
    origin = f"{parts.scheme}://{host}" + ("" if port in (None, DEFAULT_PORTS[parts.scheme]) else f":{port}")
    if parts.path.strip("/") or parts.query or parts.fragment:
        raise ValidationError(f"“{written}” is a page. A browser can only tell sites apart: write {origin}.")
    return origin
