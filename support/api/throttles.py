"""Limits for callers who have not said who they are, by their network address."""

from typing import Any

from allauth.core.internal.ratelimit import truncate_ip
from django.http import HttpRequest
from django.utils.crypto import salted_hmac
from rest_framework.request import Request
from rest_framework.throttling import BaseThrottle, SimpleRateThrottle

from support import limits
from support.errors import TooFast


def network_of(request: HttpRequest) -> str:
    """The caller's address, or for IPv6 its network, since one machine has more addresses than it can use."""
    return truncate_ip(BaseThrottle().get_ident(request))  # type: ignore[arg-type]


class _ByAddress(SimpleRateThrottle):
    scope: str
    most: int
    period = "a minute"

    def count(self, request: HttpRequest) -> None:
        """Raises TooFast past the limit."""
        self.allow_request(request, None)  # type: ignore[arg-type]

    def get_rate(self) -> str:
        return f"{self.most}/{self.period.split()[-1]}"

    def get_cache_key(self, request: Request, view: Any) -> str:
        # The cache is a table, so the address is kept out of its keys.
        return f"throttle:{salted_hmac(self.scope, network_of(request), algorithm='sha256').hexdigest()}"

    def throttle_failure(self) -> bool:
        raise TooFast(f"The limit is {self.most} {self.scope} {self.period} from one address.")


class BadTokens(_ByAddress):
    scope = "unknown or revoked tokens"
    most = limits.BAD_TOKENS_A_MINUTE


class SchemaReads(_ByAddress):
    scope = "requests for the schema"
    most = limits.SCHEMA_READS_A_MINUTE


class NewStrangers(_ByAddress):
    scope = "new visitors"
    most, period = limits.NEW_STRANGERS_AN_HOUR, "an hour"


class HelpSearches(_ByAddress):
    scope = "searches"
    most = limits.HELP_SEARCHES_A_MINUTE


class HelpVotes(_ByAddress):
    scope = "votes on articles"
    most, period = limits.HELP_VOTES_AN_HOUR, "an hour"
