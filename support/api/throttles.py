"""Limits for callers who have not said who they are, by their network address."""

from typing import Any

from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from support import limits
from support.errors import TooFast


class _ByAddress(SimpleRateThrottle):
    scope: str
    a_minute: int

    def get_rate(self) -> str:
        return f"{self.a_minute}/min"

    def get_cache_key(self, request: Request, view: Any) -> str:
        return f"{self.scope.replace(' ', '-')}:{self.get_ident(request)}"

    def throttle_failure(self) -> bool:
        raise TooFast(f"The limit is {self.a_minute} {self.scope} a minute from one address.")


class BadTokens(_ByAddress):
    scope = "unknown or revoked tokens"
    a_minute = limits.BAD_TOKENS_A_MINUTE


class SchemaReads(_ByAddress):
    scope = "requests for the schema"
    a_minute = limits.SCHEMA_READS_A_MINUTE
