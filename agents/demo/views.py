from django.conf import settings
from django.contrib import auth, messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from agents.demo.sample import FOLDER, SIGN_IN_AS
from support.models import Role, User

FIRST_PAGE: dict[str, str] = {
    Role.CUSTOMER: "portal:home",
    Role.STAFF: "desk:queue",
    Role.ADMIN: "admin:index",
}


def front(request: HttpRequest) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    context = {"data_folder": settings.DATA_DIR, "mail_folder": settings.EMAIL_FILE_PATH, "sample": FOLDER}
    return render(request, "demo/front.html", context | {"local": settings.REASONER == "local"})


@csrf_exempt  # checked in _sign_in, so that outside the demo every request gets a 404
def sign_in(request: HttpRequest, role: str) -> HttpResponse:
    if not settings.DEMO or role not in SIGN_IN_AS:
        raise Http404
    return _sign_in(request, role)


@require_POST
@csrf_protect
def _sign_in(request: HttpRequest, role: str) -> HttpResponse:
    user = User.objects.filter(email=SIGN_IN_AS[role], role=role, is_active=True).first()
    if user is None:
        messages.error(
            request, f"{SIGN_IN_AS[role]} was changed in Admin, and is no longer an active {role}."
        )
        return redirect("demo:front")
    auth.login(request, user)
    return redirect(FIRST_PAGE[role])
