"""Gets OAuth 2 tokens by client credentials. They are kept only in the memory of each process."""

import re
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Literal

import httpx2
from django.utils import timezone
from httpx2 import codes

from policies import results
from policies.models import Connection
from support import credentials, outbound

Method = Literal["client_secret_basic", "client_secret_post"]

METHODS: tuple[Method, ...] = ("client_secret_basic", "client_secret_post")
UNSTATED_LIFETIME = timedelta(hours=1)
MARGIN = timedelta(seconds=60)  # No call takes longer, so a token outlasts the call that it signs.
LONGEST_REASON = 300


@dataclass(frozen=True)
class _Token:
    value: str = field(repr=False)
    method: Method
    renew_at: datetime


class _Declined(Exception):
    """The server may want the client's secret sent in the other way."""


_tokens: dict[tuple[str, str], _Token] = {}


def token_for(connection: Connection, secret: str, *, seconds: float, refused: str = "") -> str:
    """Raises credentials.Unusable. `refused` is a token to which the service has just answered 401."""
    key = (connection.fingerprint, secret)
    token = _tokens.get(key)
    if token is None or token.value == refused or token.renew_at <= timezone.now():
        token = _tokens[key] = _fetch(
            connection, secret, seconds, first=token.method if token else METHODS[0]
        )
    return token.value


def _fetch(connection: Connection, secret: str, seconds: float, *, first: Method) -> _Token:
    transport, reasons = outbound.Transport(seconds=seconds), []
    for method in dict.fromkeys([first, *METHODS]):
        try:
            return _read(_ask(connection, secret, method, transport), method)
        except _Declined as error:
            reasons.append(str(error))
        except (outbound.Failure, credentials.Unusable) as error:
            reasons.append(str(error))
            break
    masked = (results.storable(reason, secrets=[secret])[:LONGEST_REASON] for reason in reasons)
    raise credentials.Unusable(f"The connection {connection} got no token. {' '.join(dict.fromkeys(masked))}")


def _ask(
    connection: Connection, secret: str, method: Method, transport: outbound.Transport
) -> dict[str, Any]:
    from authlib.integrations.httpx_client import OAuth2Client, OAuthError  # Few desks use OAuth.

    client = OAuth2Client(
        connection.client_id,
        secret,
        token_endpoint_auth_method=method,
        scope=connection.scope or None,
        headers={"User-Agent": "Proofdesk"},
        transport=transport,
    )
    try:
        with client:
            return client.fetch_token(connection.token_url, grant_type="client_credentials")
    except OAuthError as error:
        said = f": {str(error).rstrip(': .')}"
    except (httpx2.HTTPStatusError, ValueError, TypeError, OverflowError, RecursionError):
        said = ", with no token"
    status = transport.exchanges[-1].status or 0
    reason = f"Its token URL answered {status}{said}."
    is_passing = codes.is_server_error(status) or status == codes.TOO_MANY_REQUESTS
    raise credentials.Unusable(reason) if is_passing else _Declined(reason)


def _read(answer: dict[str, Any], method: Method) -> _Token:
    value, now = answer.get("access_token"), timezone.now()
    if not (isinstance(value, str) and re.fullmatch(r"[!-~]+", value)):
        raise _Declined("Its token URL gave no access_token that can be sent in a header.")
    stated = re.fullmatch(r"(\d{1,9})(\.\d+)?", str(answer.get("expires_in")), re.ASCII)
    lifetime = timedelta(seconds=int(stated[1])) if stated else UNSTATED_LIFETIME
    return _Token(value, method, now + max(lifetime - MARGIN, lifetime / 2))
