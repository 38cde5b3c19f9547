"""Chooses the language of each page. Django's LocaleMiddleware would translate parts of Admin too."""

import re
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.utils import translation
from django.utils.cache import patch_cache_control, patch_vary_headers
from django.utils.translation.trans_real import parse_accept_lang_header

from support.languages import active, offered, supported
from support.visits import visit_of

PARAMETER = "lang"
IN_ENGLISH = re.compile(r"/(?:desk|admin|api|demo|accounts/two-factor)(?:/|$)")
WITHOUT_COOKIES = re.compile(r"/widget[/.]")


class PageLanguage:
    """Whatever a view activates ends with its request, since the thread goes on to serve others."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponse:
        with translation.override(settings.LANGUAGE_CODE):
            if IN_ENGLISH.match(request.path_info):
                response = self.get_response(request)
            elif visit_of(request) or WITHOUT_COOKIES.match(request.path_info):
                response = self._in_the_widget(request)
            else:
                response = self._on_the_site(request)
            if response.get("Content-Type", "").startswith("text/html"):
                response.headers.setdefault("Content-Language", active())
        return response

    def _in_the_widget(self, request: HttpRequest) -> HttpResponse:
        """The host app makes the choice here, so there is no switch, and nothing to remember."""
        visit = visit_of(request)
        chosen = supported(visit.language if visit else "") or supported(request.GET.get(PARAMETER, ""))
        translation.activate(chosen or _of_the_browser(request))
        response = self.get_response(request)
        patch_vary_headers(response, ["Accept-Language"])
        return response

    def _on_the_site(self, request: Any) -> HttpResponse:
        chosen = request.language_in_address = _take_choice(request)
        remembered = supported(request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, ""))
        translation.activate(chosen or remembered or _of_the_browser(request))
        request.languages_to_offer = settings.LANGUAGES  # Django's own tag would translate their names.
        response = self.get_response(request)
        patch_vary_headers(response, ["Accept-Language", "Cookie"])
        if chosen:
            patch_cache_control(response, private=True)
            response.set_cookie(
                settings.LANGUAGE_COOKIE_NAME,
                chosen,
                max_age=settings.LANGUAGE_COOKIE_AGE,
                secure=request.is_secure(),
                httponly=True,
                samesite="Lax",
            )
        return response


def speak(request: Any, language: str) -> None:
    """Puts the rest of the request in a ticket's or a chat's language, if that is known."""
    if language:
        translation.activate(offered(language))
        request.languages_to_offer = []


def hint(request: HttpRequest) -> str:
    """Guesses the writer's language. English says nothing, since it stands in for all that we lack."""
    visit, shown = visit_of(request), active()
    return (visit.language if visit else "") or ("" if shown == settings.LANGUAGE_CODE else shown)


def in_address(request: HttpRequest) -> str:
    """The language that ?lang= asked for, if any."""
    return getattr(request, "language_in_address", "")


def wanted(request: HttpRequest) -> str:
    """The visitor's first wish, as they gave it. Our own words may not exist in that language."""
    visit, accepted = visit_of(request), parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    remembered = supported(request.COOKIES.get(settings.LANGUAGE_COOKIE_NAME, ""))
    chosen = visit.language if visit else in_address(request) or remembered
    return chosen or (accepted[0][0] if accepted else "")


def _take_choice(request: Any) -> str:
    """Takes ?lang= off the address. A sign-in would come back to it, and undo any choice made since."""
    if PARAMETER not in request.GET:
        return ""
    rest = request.GET.copy()
    chosen = rest.pop(PARAMETER)[-1]
    request.GET, request.META["QUERY_STRING"] = rest, rest.urlencode()
    return supported(chosen)


def _of_the_browser(request: HttpRequest) -> str:
    """Django reads its cookie before the header, so it is shown the header alone."""
    bare = HttpRequest()
    bare.META = request.META
    return translation.get_language_from_request(bare)
