"""Says whose answer to “Was this helpful?” a request is, with no cookie."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

from knowledge.help_centre.access import has_account
from knowledge.models import Article
from support.api.throttles import network_of
from support.origins import own_origins


def voter(request: HttpRequest, article: Article) -> str:
    """The digest differs for each article, so the table does not say what any one reader has read."""
    who = f"user {request.user.pk}" if has_account(request) else f"network {network_of(request)}"
    return salted_hmac("article vote", f"{article.pk} {who}", algorithm="sha256").hexdigest()[:32]


def require_own_page(request: HttpRequest) -> None:
    """Another site could otherwise vote from the address of each of its visitors."""
    site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
    # Browsers leave the first header out over plain HTTP. What sends neither is no browser.
    if (site != "same-origin") if site else (origin and origin not in own_origins(request)):
        raise PermissionDenied
