from django.conf import settings
from django.contrib import auth, messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_POST

from agents.demo.guard import demo_only
from agents.demo.sample import FOLDER, PEOPLE, SIGN_IN_AS, SLUG, is_customer
from agents.demo.service.accounts import ACTIONS, FILES_MB, QUOTA_MB, cause_problem, open_account
from agents.demo.stories import SESSION_KEY, STORIES, SUGGESTIONS, Story
from support.models import Product, Role, SignedInRequest, User
from tickets.forms import TicketForm
from tickets.models import Ticket
from tickets.unsent import keeps_typing

FIRST_PAGE: dict[str, str] = {
    Role.CUSTOMER: "portal:home",
    Role.STAFF: "desk:queue",
    Role.ADMIN: "admin:index",
}
SELF_SERVICE = [action for action in ACTIONS if action != "unlock"]


@demo_only
def front(request: HttpRequest) -> HttpResponse:
    request.session.pop(SESSION_KEY, None)
    context = {"data_folder": settings.DATA_DIR, "mail_folder": settings.EMAIL_FILE_PATH, "sample": FOLDER}
    context |= {"stories": STORIES, "suggestions": SUGGESTIONS, "local": settings.REASONER == "local"}
    return render(request, "demo/front.html", context)


@demo_only
@require_POST
@csrf_protect
def sign_in(request: HttpRequest, role: str) -> HttpResponse:
    if role not in SIGN_IN_AS:
        raise Http404
    return redirect(FIRST_PAGE[role] if _become(request, role) else "demo:front")


@demo_only
@require_POST
@csrf_protect
def start_story(request: HttpRequest, key: str) -> HttpResponse:
    story = _story(key)
    if not (is_customer(request.user) or _become(request, Role.CUSTOMER)):
        return redirect("demo:front")
    cause_problem(request.user.get_username(), story.problem)
    request.session[SESSION_KEY] = key
    return redirect("demo:story", key)


@demo_only
@keeps_typing
@login_required
@csrf_protect
def story_ticket(request: SignedInRequest, key: str) -> HttpResponse:
    story, product = _story(key), Product.objects.filter(slug=SLUG).first()
    form = TicketForm(request, product=product, subject=story.subject, body=story.body)
    if ticket_id := form.open_ticket():
        return redirect("portal:ticket", ticket_id)
    return render(request, "demo/story.html", {"form": form, "story": story}, status=form.status)


@demo_only
@require_POST
@csrf_protect
def suggest(request: HttpRequest, key: str) -> HttpResponse:
    if key not in SUGGESTIONS:
        raise Http404
    if not (is_customer(request.user) or _become(request, Role.CUSTOMER)):
        return redirect("demo:front")
    request.session[SESSION_KEY] = key
    return redirect(reverse("portal:home", query={"question": SUGGESTIONS[key].question}))


@demo_only
@csrf_protect
def sync_app(request: HttpRequest) -> HttpResponse:
    """Shows Sync as its customer sees it. It tells the desk nothing: only a check can find what changed."""
    is_own = is_customer(request.user)
    email = request.user.get_username() if is_own else SIGN_IN_AS[Role.CUSTOMER]  # Others may only watch.
    with open_account(email) as account:
        if request.method == "POST":
            action = request.POST.get("action", "")
            if not is_own or action not in SELF_SERVICE:
                return HttpResponseBadRequest(f"Only a customer acts here, with {', '.join(SELF_SERVICE)}.")
            account.run_as_customer(action)
            return redirect("demo:app")
    context = {
        "email": email,
        "is_own": is_own,
        "account": account,
        "quota_mb": QUOTA_MB,
        "used_mb": FILES_MB + account.trash_mb,
        "runs": [
            (action.label, account.runs_by_customer[key], account.runs_by_desk[key])
            for key, action in ACTIONS.items()
        ],
        "ticket": Ticket.objects.filter(requester__email=email).order_by("pk").last(),
    }
    return render(request, "demo/app.html", context)


def _story(key: str) -> Story:
    if key not in STORIES:
        raise Http404
    return STORIES[key]


def _become(request: HttpRequest, role: str) -> bool:
    email = SIGN_IN_AS[role]
    user = User.objects.for_email(email, role=role, name=PEOPLE[email][0])  # They may have been erased.
    if not (user.is_active and user.role == role):
        messages.error(request, f"{email} was changed in Admin, and is no longer an active {role}.")
        return False
    story = request.session.get(SESSION_KEY)
    auth.login(request, user)  # This empties the session.
    request.session[SESSION_KEY] = story
    return True
