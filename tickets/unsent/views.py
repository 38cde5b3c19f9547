from collections.abc import Callable
from functools import partial, wraps
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.utils.translation import gettext as _
from django.views import csrf

from support.models import User
from support.visits import visit_of
from tickets.access import View
from tickets.unsent.forms import PostedForm

RECEIVED_COOKIE = "form_received"  # read by static/unsent.js


def keeps_typing(view: View) -> View:
    """Goes above `login_required`, so that a post is kept for its writer after their sign-in has ended."""

    @wraps(view)
    def keeping(request: HttpRequest, **kwargs: Any) -> HttpResponseBase:
        return answer_for(request.user.pk, request, partial(view, request, **kwargs))

    return keeping


def answer_for(
    writer_id: int | None, request: HttpRequest, respond: Callable[[], HttpResponseBase]
) -> HttpResponseBase:
    """Calls `respond`, unless the post is another writer's or asks only to be kept."""
    if request.method != "POST" or not (posted := PostedForm(request)).has_key:
        return respond()
    if posted.user_id != writer_id:
        response: HttpResponseBase = _keep_for_later(posted)
    elif request.POST.get("action") == "keep":
        posted.keep()
        response = redirect(posted.page)
    else:
        response = respond()
    return _received(posted, response)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponseBase:
    """Each sign-in changes the CSRF token, so this is where a tab from an earlier sign-in posts to."""
    posted = PostedForm(request)
    if not posted.has_key:
        return csrf.csrf_failure(request, reason)
    return _received(posted, _keep_for_later(posted))


def _keep_for_later(posted: PostedForm) -> HttpResponse:
    visit = visit_of(posted.request)
    if visit and User.objects.filter(pk=posted.user_id, is_stranger=True).exists():
        posted.user_id = visit.user.pk  # The stranger who opened that page has since signed in.
    if User.objects.filter(pk=posted.user_id, is_active=True).exists():
        posted.keep()
    messages.warning(posted.request, _("Nothing was sent, because that page's sign-in had ended."))
    return redirect(posted.page)


def _received(posted: PostedForm, response: HttpResponseBase) -> HttpResponseBase:
    response.set_cookie(RECEIVED_COOKIE, posted.key, secure=posted.request.is_secure(), samesite="Lax")
    return response
