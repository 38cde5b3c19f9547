"""Sync on the web: a page that does what any host app does to show the widget."""

import time

import jwt
from csp.constants import SELF
from csp.decorators import csp_update
from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_safe

from agents.demo.guard import demo_only
from agents.demo.sample import PEOPLE, SIGN_IN_AS, SLUG, WIDGET_SECRET
from agents.demo.service.accounts import FILES_MB, PROBLEMS, QUOTA_MB, cause_problem, open_account
from agents.demo.stories import STORIES
from agents.demo.views import SELF_SERVICE
from support import credentials
from support.models import Product, Role

EMAIL = SIGN_IN_AS[Role.CUSTOMER]
NAME = PEOPLE[EMAIL][0]
THE_DESK = [SELF, settings.SITE_URL]


@demo_only
@csrf_protect
@csp_update({"script-src": THE_DESK, "connect-src": THE_DESK, "frame-src": THE_DESK})
def page(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        return _press(request)
    with open_account(EMAIL) as account:
        context = {"account": account, "quota_mb": QUOTA_MB, "used_mb": FILES_MB + account.trash_mb}
    product = Product.objects.filter(slug=SLUG).first()
    context |= {
        "name": NAME,
        "is_own": "stranger" not in request.GET,
        "desk": settings.SITE_URL,
        "has_widget": bool(product and product.widget_origins),
        "stories": [STORIES[key] for key in ("consent", "proof")],
        "languages": settings.LANGUAGES,
        "language": request.GET.get("language", settings.LANGUAGE_CODE),
    }
    return render(request, "demo/web_app.html", context)


@demo_only
@require_safe
@never_cache
def identity(request: HttpRequest) -> HttpResponse:
    """A real app signs for whoever is signed in to it. In the demo, anyone may be anyone."""
    email = request.GET.get("email", EMAIL)
    name = NAME if email == EMAIL else ""
    claims = {"email": email, "name": name, "aud": SLUG, "exp": int(time.time()) + 300}
    try:
        key = jwt.Key.from_secret(credentials.WIDGET.read(WIDGET_SECRET), "HS256")
    except credentials.Unusable as error:
        raise Http404(str(error)) from None
    return HttpResponse(jwt.encode(claims, key, "HS256"), content_type="text/plain")


def _press(request: HttpRequest) -> HttpResponse:
    problem, action = request.POST.get("problem"), request.POST.get("action")
    if problem in PROBLEMS:
        cause_problem(EMAIL, problem)
    elif action in SELF_SERVICE:
        with open_account(EMAIL) as account:
            account.run_as_customer(action)
    else:
        return HttpResponseBadRequest("Sync has no such button.")
    return redirect(request.get_full_path())
