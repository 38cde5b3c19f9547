"""Signs people in by an emailed code, including those who have no account yet."""

import logging
import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.forms import RequestLoginCodeForm
from allauth.account.internal.stagekit import clear_login
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.mfa.utils import is_mfa_enabled
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.core.mail import EmailMessage
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import get_language
from django.utils.translation import gettext as _

from support.database import release_database
from support.models import SignedInRequest, User
from support.two_factor import code_given_at

logger = logging.getLogger(__name__)

CODE_FRESH_SECONDS = 300


class RequestCodeForm(RequestLoginCodeForm):
    _user: User | None

    def clean_email(self) -> str:
        email = super().clean_email()
        if self._user is None:
            try:
                User._meta.get_field("email").run_validators(email)
            except ValidationError:
                raise ValidationError(_("Enter a valid email address.")) from None
            # allauth mails codes to known addresses only. An account is nothing until its code is used.
            user = User.objects.for_email(email)
            self._user = user if user.is_active else None
        return email


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def pre_login(self, request: HttpRequest, user: User, **options: Any) -> HttpResponse | None:
        if (options["email"] or user.email).lower() != user.email:
            clear_login(request)
            messages.error(request, _("This account's address has changed since the code was sent."))
            return redirect("account_request_login_code")
        return super().pre_login(request, user, **options)

    def get_login_redirect_url(self, request: SignedInRequest) -> str:
        return reverse("desk:queue" if request.user.on_team else "portal:home")

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        """allauth asks this before it shows recovery codes or removes an app. A fresh sign-in code counts."""
        is_fresh = time.time() - code_given_at(self.request) < CODE_FRESH_SECONDS
        return is_mfa_enabled(self.request.user) and not is_fresh

    def add_message(self, request: HttpRequest, level: int, *args: Any, **kwargs: Any) -> None:
        # "Code sent" and "signed in" only repeat what the next page shows.
        if level >= messages.WARNING:
            super().add_message(request, level, *args, **kwargs)

    def render_mail(self, *args: Any, **kwargs: Any) -> EmailMessage:
        mail: EmailMessage = super().render_mail(*args, **kwargs)
        mail.extra_headers["Content-Language"] = get_language()
        return mail

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        release_database()  # the mail server may be slow
        try:
            super().send_mail(template_prefix, email, context)
        except OSError as error:
            logger.error("A sign-in code could not be mailed; check EMAIL_URL: %s", error)
            messages.error(self.request, _("We could not send your code just now. Please try again shortly."))
            raise ImmediateHttpResponse(redirect("account_request_login_code")) from error
