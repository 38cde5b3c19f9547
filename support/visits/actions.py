"""Makes the users that visits stand for."""

import secrets

from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.dispatch import Signal

from support.actions import vouch_for
from support.errors import Forbidden
from support.models import Product, User
from support.visits import tokens
from support.visits.errors import BadToken
from support.visits.identity import Identity
from support.visits.tokens import Proof, Visit

STRANGERS_DOMAIN = "strangers.invalid"

# Sent inside a transaction when the host app signs an identity for someone who was a stranger until then.
# It carries `stranger`, `customer` and `product`.
stranger_identified = Signal()


def admit_stranger(*, product: Product, language: str = "") -> Visit:
    address = f"{secrets.token_hex(12)}@{STRANGERS_DOMAIN}"
    stranger = User(email=address, is_stranger=True, password=make_password(None))
    stranger.save_without_historical_record()  # type: ignore[attr-defined]
    return tokens.start(user=stranger, product=product, proof=Proof.NONE, language=language)


def admit_customer(
    *, identity: Identity, product: Product, language: str = "", earlier: Visit | None = None
) -> Visit:
    """`earlier` is the visit that this browser had before the host app signed the identity."""
    try:
        customer = vouch_for(identity.email, name=identity.name)
    except Forbidden as refusal:
        raise BadToken("address_refused", str(refusal)) from None
    visit = tokens.start(user=customer, product=product, proof=Proof.SIGNED, language=language)
    if earlier and earlier.user.is_stranger:
        with transaction.atomic():
            stranger_identified.send(User, stranger=earlier.user, customer=customer, product=product)
    return visit
