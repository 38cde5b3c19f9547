"""The headers that a connection sends, with the secret that signs it in."""

import base64
import re
from dataclasses import dataclass, field

from policies import oauth
from policies.models import Connection
from support import credentials

Auth = Connection.Auth

_SHORTEST_PART = 7  # A shorter part of a credential is a word such as "Bearer", "admin" or "X".


@dataclass(frozen=True)
class Access:
    headers: dict[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(default=(), repr=False)  # Mask these in all that the service answers.
    token: str = field(default="", repr=False)  # With OAuth, a new one can be had if this is refused.


def access_to(connection: Connection, *, seconds: float, refused: Access | None = None) -> Access:
    """Raises credentials.Unusable. After a 401, pass what was `refused` to get a new OAuth token."""
    if not connection.auth_type:
        return Access(connection.headers)
    secret = credentials.TOOL.read(connection.credential)
    match connection.auth_type:
        case Auth.BEARER:
            return Access(_headers(connection, secret), (secret,))
        case Auth.HEADER:
            return Access(_headers(connection, secret), (secret, *_parts(secret)))
        case Auth.BASIC:
            pair = _basic_pair(connection.username, secret)
            return Access(_headers(connection, pair), (pair, secret, *_parts(secret)))
        case Auth.OAUTH2:
            old = refused.token if refused else ""
            token = oauth.token_for(connection, secret, seconds=seconds, refused=old)
            return Access(_headers(connection, token), tuple(filter(None, [token, old, secret])), token)
    raise credentials.Unusable(f"The connection {connection} cannot sign in with {connection.auth_type}.")


def shown_headers(connection: Connection) -> dict[str, str]:
    """Has a mask in place of the secret, which it does not read."""
    return _headers(connection, credentials.MASK) if connection.auth_type else connection.headers


def _headers(connection: Connection, secret: str) -> dict[str, str]:
    if connection.auth_type == Auth.HEADER:
        return {**connection.headers, connection.header_name: secret}
    scheme = "Basic" if connection.auth_type == Auth.BASIC else "Bearer"
    return {**connection.headers, "Authorization": f"{scheme} {secret}"}


def _basic_pair(username: str, secret: str) -> str:
    """A key alone is the user name, with an empty password."""
    pair = f"{username}:{secret}" if username else secret if ":" in secret else f"{secret}:"
    return base64.b64encode(pair.encode()).decode()


def _parts(secret: str) -> list[str]:
    """A service may echo only the key out of "user:key" or "Token key"."""
    return [part for part in re.split("[: ]", secret) if _SHORTEST_PART <= len(part) < len(secret)]
