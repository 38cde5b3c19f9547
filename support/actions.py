import secrets
from datetime import datetime, timedelta

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.utils import timezone

from support.commands import operator_name
from support.errors import Forbidden, Refused
from support.models import ApiToken, User

RESET = "Two-factor sign-in reset"
RESET_BY = f"{RESET} by "
CUSTOMER_TOKEN_LIFETIME = timedelta(hours=1)
# It does not say which, because the caller may have no right to know.
NOT_A_CUSTOMER = "This address is not an active customer's. It belongs to the team, or is deactivated."


def issue_token(*, user: User, expires_at: datetime | None = None) -> str:
    """Returns a new API token. This is the only time that it can be read."""
    if not user.is_active:
        raise Refused(f"{user.email} is deactivated. Activate the user in Admin first.")
    token = f"pd_{secrets.token_urlsafe(32)}"
    user.api_tokens.create(digest=ApiToken.digest_of(token), hint=token[:8], expires_at=expires_at)
    return token


@transaction.atomic
def issue_customer_token(*, actor: User, email: str, name: str = "") -> tuple[str, datetime]:
    """Returns a short-lived API token and its expiry. The customer is created if the address is new."""
    if not actor.is_admin:
        raise Forbidden("Only admins may do this.")
    customer = vouch_for(email, name=name)
    expires_at = (timezone.now() + CUSTOMER_TOKEN_LIFETIME).replace(microsecond=0)
    return issue_token(user=customer, expires_at=expires_at), expires_at


def vouch_for(email: str, *, name: str = "") -> User:
    """Returns the customer whom the product's own app names. The name is kept if we have no better one."""
    customer = User.objects.for_email(email, name=name)
    if not customer.is_active_customer:
        raise Forbidden(NOT_A_CUSTOMER)
    if name and not customer.trusted_name:
        customer.name, customer.name_is_from_mail = name, False
        customer.save(update_fields=["name", "name_is_from_mail"])
    return customer


def delete_expired_tokens() -> None:
    ApiToken.objects.filter(expires_at__lte=timezone.now()).delete()


@transaction.atomic
def reset_two_factor(*, user: User, actor: User | None) -> None:
    """Forget the user's app and recovery codes, and sign them out everywhere. A command has no actor."""
    if user == actor:
        raise Refused("Change your own two-factor sign-in under Account, which asks for a code first.")
    user.refresh_from_db(from_queryset=User.objects.select_for_update(no_key=True))
    removed, _ = Authenticator.objects.filter(user=user).delete()
    if not removed:
        raise Refused(f"{user.email} has no two-factor sign-in to reset.")
    user.two_factor_resets += 1
    reason = RESET if actor else RESET_BY + operator_name()
    vars(user).update(_history_user=actor, _change_reason=reason[:100])
    user.save(update_fields=["two_factor_resets"])
    user.end_sign_ins_and_tokens()  # the lost device may hold either
