from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils import timezone
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.request import Request

from support.api.throttles import BadTokens
from support.models import ApiToken, Role, User
from support.prepared import prepared
from support.two_factor import lacks_required_app, with_app_status


class BearerTokenAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate(self, request: Request) -> tuple[User, None] | None:
        try:
            return super().authenticate(request)
        except AuthenticationFailed:
            # Only failures are counted or refused, so that one broken script cannot lock out its office.
            BadTokens().allow_request(request, self)  # type: ignore[arg-type]
            raise

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        user = _token_owner.first(ApiToken.digest_of(key), timezone.now())
        if user is None:
            raise AuthenticationFailed("The token is unknown or revoked.")
        if lacks_required_app(user):
            raise PermissionDenied(
                "The team requires two-factor sign-in. This token works once its user has set it up."
            )
        return user, None


@prepared
def _token_owner(digest: str, now: datetime) -> QuerySet[User]:
    is_valid = Q(api_tokens__expires_at=None) | Q(api_tokens__expires_at__gt=now, role=Role.CUSTOMER)
    return with_app_status(User.objects.filter(is_valid, is_active=True, api_tokens__digest=digest))


class BearerTokenScheme(OpenApiAuthenticationExtension):
    target_class = BearerTokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def caller(request: Request) -> User:
    assert isinstance(request.user, User)
    return request.user
