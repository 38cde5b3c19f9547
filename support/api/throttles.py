"""Limits for callers who have not said who they are, by their network address."""

from typing import Any

from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from support import limits
from support.errors import TooFast


class _ByAddress(SimpleRateThrottle):
    scope: str
    most: int
    period = "a minute"

    def get_rate(self) -> str:
        return f"{self.most}/{self.period.split()[-1]}"

    def get_cache_key(self, request: Request, view: Any) -> str:
        return f"{self.scope.replace(' ', '-')}:{self.get_ident(request)}"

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
