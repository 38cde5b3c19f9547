import secrets

from allauth.mfa.models import Authenticator
from django.db import transaction

from support.commands import operator_name
from support.errors import Refused
from support.models import ApiToken, User

RESET = "Two-factor sign-in reset"
RESET_BY = f"{RESET} by "


def issue_token(*, user: User) -> str:
    """Returns a new API token. This is the only time that it can be read."""
    if not user.is_active:
        raise Refused(f"{user.email} is deactivated. Activate the user in Admin first.")
    token = f"pd_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=ApiToken.digest_of(token), hint=token[:8])
    return token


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
