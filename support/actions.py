import secrets

from support.models import ApiToken, User


def issue_token(*, user: User) -> str:
    """A new API token. This is the only time that it can be read."""
    token = f"pd_{secrets.token_urlsafe(32)}"
    ApiToken.objects.create(user=user, digest=ApiToken.digest_of(token), hint=token[:8])
    return token
