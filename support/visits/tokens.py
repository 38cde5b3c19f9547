"""A visit's token is signed and not stored, so that making or reading one writes nothing."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from django.contrib.sessions.backends.db import SessionStore
from django.core import signing
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.crypto import constant_time_compare, salted_hmac

from support.actions import NOT_A_CUSTOMER
from support.models import Product, Role, User
from support.prepared import prepared
from support.visits.errors import BadToken
from support.visits.identity import secret_of

SALT = "widget visit"
ENDED = ("visit_ended", "The visit has ended. Start another.")


class Proof(StrEnum):
    """How the visitor showed who they are."""

    NONE = "none"  # a stranger
    SIGNED = "signed"  # the host app signed an identity
    CODE = "code"  # they typed a code that we mailed


LIFETIMES = {
    Proof.NONE: timedelta(days=14),
    Proof.SIGNED: timedelta(hours=12),
    Proof.CODE: timedelta(days=14),
}


@dataclass(frozen=True, kw_only=True)
class Visit:
    user: User
    product: Product
    proof: Proof
    expires_at: datetime
    language: str = ""
    # The browser keeps a visit that a code proved. It has an empty session, which signing out deletes.
    session_key: str = ""

    @property
    def is_kept(self) -> bool:
        """Whether the browser should store the token. A host app signs afresh on each of its pages."""
        return self.proof != Proof.SIGNED

    @property
    def token(self) -> str:
        expiry, stamp = int(self.expires_at.timestamp()), _stamp(self.user, self.product, self.proof)
        fields = [self.user.pk, self.product.pk, self.proof, expiry, self.language, self.session_key, stamp]
        return signing.dumps(fields, salt=SALT)


def start(*, user: User, product: Product, proof: Proof, language: str = "") -> Visit:
    require_visitor(user, proof)
    session_key = ""
    if proof == Proof.CODE:
        session = SessionStore()
        session.set_expiry(LIFETIMES[proof])
        session.create()
        session_key = str(session.session_key)
    return Visit(
        user=user,
        product=product,
        proof=proof,
        expires_at=(timezone.now() + LIFETIMES[proof]).replace(microsecond=0),
        language=language,
        session_key=session_key,
    )


def end(visit: Visit) -> None:
    """The customer's sign-ins to the portal go on, and so do the visits that other mailed codes proved."""
    match visit.proof:
        case Proof.CODE:
            SessionStore().delete(visit.session_key)
        case Proof.SIGNED:
            end_signed(visit.user.email, visit.product)
        case Proof.NONE:
            visit.user.end_sign_ins_and_tokens()


@transaction.atomic
def end_signed(email: str, product: Product) -> None:
    """Ends them all, because each of the host's pages had its own. A browser still signed in starts anew."""
    stored = User.objects.select_for_update(no_key=True).filter(email=email)
    if user := stored.first():
        stored.update(
            widget_sign_outs=user.widget_sign_outs | {str(product.pk): _sign_outs(user, product) + 1}
        )


def read(token: str) -> Visit:
    """Returns the token's visit, whose user sees only its product, or raises `BadToken`."""
    try:
        user_id, product_id, proof, expiry, language, session_key, stamp = signing.loads(token, salt=SALT)
    except (signing.BadSignature, ValueError):
        raise BadToken(*ENDED) from None
    expires_at, proof = datetime.fromtimestamp(expiry, UTC), Proof(proof)
    user, product = _customer.first(user_id), _product.first(product_id)
    if not (
        expires_at > timezone.now()
        and user
        and product
        and product.widget_origins
        and constant_time_compare(stamp, _stamp(user, product, proof))
        and (proof != Proof.CODE or SessionStore().exists(session_key))
    ):
        raise BadToken(*ENDED)
    user.product_scope = product.pk
    return Visit(
        user=user,
        product=product,
        proof=proof,
        expires_at=expires_at,
        language=language,
        session_key=session_key,
    )


def require_visitor(user: User, proof: Proof) -> None:
    if user.on_team or not user.is_active or user.is_stranger != (proof == Proof.NONE):
        raise BadToken("address_refused", NOT_A_CUSTOMER)


def _stamp(user: User, product: Product, proof: Proof) -> str:
    """A visit ends when any of these changes. `created_at` tells apart two users who have had one id."""
    state = [user.created_at.timestamp(), user.email, user.is_stranger, user.sign_outs, product.slug]
    if proof == Proof.SIGNED:
        state += [secret_of(product), _sign_outs(user, product)]
    return salted_hmac(SALT, repr(state), algorithm="sha256").hexdigest()[:32]


def _sign_outs(user: User, product: Product) -> int:
    return user.widget_sign_outs.get(str(product.pk), 0)


@prepared
def _customer(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True, role=Role.CUSTOMER)


@prepared
def _product(product_id: int) -> QuerySet[Product]:
    return Product.objects.filter(pk=product_id)
