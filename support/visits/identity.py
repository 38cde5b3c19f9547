"""Reads the JWT in which a host app says who its signed-in user is."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import jwt
from django.core.exceptions import ValidationError
from django.utils import timezone

from support import credentials, limits
from support.models import Product, User
from support.visits.errors import BadToken

LONGEST_LIFE = timedelta(hours=24)
CLOCK_SKEW = timedelta(seconds=30)
NAME_CHARACTERS = 150
LEAST_SECRET_CHARACTERS = 32

# The first class that an error is an instance of explains it.
_EXPLANATIONS: dict[type[Exception], tuple[str, str]] = {
    jwt.InvalidAlgorithmError: ("bad_algorithm", "The identity must be signed with HS256."),
    jwt.InvalidSignatureError: ("bad_signature", "The identity was not signed with this product's secret."),
    jwt.ExpiredSignatureError: ("expired", "The identity has expired. Sign a new one."),
    jwt.ImmatureSignatureError: ("not_yet_valid", "The identity's iat or nbf is in the future."),
    jwt.InvalidAudienceError: ("wrong_audience", "The identity's aud must be this product's slug, as text."),
    Exception: ("malformed", "The identity must be a JWT, with its times in seconds since 1970."),
}


@dataclass(frozen=True)
class Identity:
    email: str
    name: str


def secret_of(product: Product) -> str:
    """Returns nothing if the product names no secret, or this process cannot read it."""
    try:
        return credentials.WIDGET.read(product.widget_secret)
    except credentials.Unusable:
        return ""


def secret_warning(product: Product) -> str:
    """Tells an admin what is wrong with the secret that the product names. A short one still works."""
    try:
        secret = credentials.WIDGET.read(product.widget_secret)
    except credentials.Unusable as error:
        return f"{error} Every visitor is a stranger."
    if len(secret) < LEAST_SECRET_CHARACTERS:
        return (
            f"The variable {product.widget_secret} has under {LEAST_SECRET_CHARACTERS} characters, "
            "so a customer could work it out from their own identity, and sign for others."
        )
    return ""


def read_identity(token: str, product: Product) -> Identity | None:
    """Raises `BadToken` unless the host app signed it. With no secret, no identity counts."""
    if not (secret := secret_of(product)):
        return None
    try:
        claims = jwt.decode(
            token,
            jwt.Key.from_secret(secret, "HS256"),
            audience=product.slug,
            leeway=CLOCK_SKEW,
            # Host apps often put a number in `sub` or `jti`, which we do not read.
            options={
                "require": ["email", "aud", "exp"],
                "strict_aud": True,
                "verify_sub": False,
                "verify_jti": False,
            },
        )
    except jwt.MissingRequiredClaimError as error:
        raise BadToken("missing_claim", f"The identity has no {error.claim}.") from None
    except (jwt.PyJWTError, ValueError, TypeError, OverflowError, RecursionError) as error:
        explanation = next(words for kind, words in _EXPLANATIONS.items() if isinstance(error, kind))
        raise BadToken(*explanation) from None
    _check_expiry(int(claims["exp"]))
    return Identity(_address(claims["email"]), _name(claims.get("name")))


def _check_expiry(expiry: int) -> None:
    """The leeway is for a host whose clock is ahead. It lengthens no identity's life."""
    now = timezone.now().timestamp()
    if expiry <= now:
        raise BadToken(*_EXPLANATIONS[jwt.ExpiredSignatureError])
    if expiry > now * 100:
        raise BadToken("expiry_too_far", "The identity's exp looks like milliseconds. Give it in seconds.")
    if expiry > now + (LONGEST_LIFE + CLOCK_SKEW).total_seconds():
        raise BadToken("expiry_too_far", "The identity's exp must be within 24 hours from now.")


def is_address(written: str) -> bool:
    try:
        User._meta.get_field("email").clean(written.lower(), None)
    except ValidationError:
        return False
    # The Kelvin sign's lower case is k, so an address with one would turn into another customer's.
    is_disguised = any(letter.lower().isascii() and not letter.isascii() for letter in written)
    return not (is_disguised or limits.UNSTORABLE.search(written))


def _address(claim: Any) -> str:
    if not (isinstance(claim, str) and is_address(claim.strip())):
        raise BadToken("bad_address", "The identity's email is not an email address.")
    return claim.strip().lower()


def _name(claim: Any) -> str:
    """An odd name keeps nobody from getting help."""
    text = limits.UNSTORABLE.sub("", claim) if isinstance(claim, str) else ""
    return limits.shorten(" ".join(text.split()), NAME_CHARACTERS)
