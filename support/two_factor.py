"""Enforces two-factor sign-in on every page, however its user got in. allauth asks for the code."""

import time
from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from allauth.account.authentication import get_authentication_records
from allauth.mfa import signals
from allauth.mfa.models import Authenticator
from django.conf import settings
from django.contrib import auth
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.dispatch import receiver
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from support.models import SignInPolicy, User
from support.prepared import prepared

APPS = Authenticator.objects.filter(type=Authenticator.Type.TOTP)


class Backend(AuthenticationBackend):
    def get_user(self, user_id: int) -> User | None:
        return _signed_in.first(user_id)


@prepared
def _signed_in(user_id: int) -> QuerySet[User]:
    return with_app_status(User.objects.filter(pk=user_id, is_active=True))


def with_app_status(users: QuerySet[User]) -> QuerySet[User]:
    """Adds what the gate needs, so that it costs a request no query."""
    return users.annotate(
        app_added_at=Subquery(APPS.filter(user=OuterRef("pk")).values("created_at")),
        team_needs_app=Exists(SignInPolicy.objects.filter(require_two_factor=True)),
    )


def lacks_required_app(user: Any) -> bool:
    return user.on_team and user.team_needs_app and not user.app_added_at


@receiver([signals.authenticator_used, signals.authenticator_added])
def remember_code(request: HttpRequest, user: User, **kwargs: Any) -> None:
    request.session[f"code_given_at:{user.pk}"] = time.time()


def code_given_at(request: HttpRequest) -> float:
    """When this browser last gave a code from its user's app, or a recovery code. 0 if it never has."""
    return request.session.get(f"code_given_at:{request.user.pk}", 0)


class Gate(MiddlewareMixin):
    def process_request(self, request: Any) -> None:
        """Ends a sign-in that skipped the code, or that is older than the app."""
        added_at = request.user.is_authenticated and request.user.app_added_at
        if added_at and code_given_at(request) < added_at.timestamp() and not _is_demo_sign_in(request):
            auth.logout(request)

    def process_view(self, request: Any, *view: Any) -> HttpResponse | None:
        """Where an app is required, whoever has none can only set one up or leave."""
        user, route = request.user, request.resolver_match
        if not user.is_authenticated:
            return None
        if route.view_name.startswith("mfa_"):
            if not user.on_team:
                raise Http404
            return None
        is_leaving = route.view_name == "account_logout" or route.namespace == "demo"
        if lacks_required_app(user) and not is_leaving and not _is_demo_sign_in(request):
            return redirect("mfa_index")
        return None


def _is_demo_sign_in(request: HttpRequest) -> bool:
    return settings.DEMO and not get_authentication_records(request, request.user)
