"""Sync as its customer sees it. Nothing here tells the desk: only a check can find out what changed."""

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.shortcuts import redirect, render
from django.views.decorators.csrf import csrf_protect

from agents.demo.guard import demo_only
from agents.demo.sample import SIGN_IN_AS, is_customer
from agents.demo.service.accounts import ACTIONS, FILES_MB, QUOTA_MB, open_account
from support.models import Role
from tickets.models import Ticket

SELF_SERVICE = [action for action in ACTIONS if action != "unlock"]


@demo_only
@csrf_protect
def page(request: HttpRequest) -> HttpResponse:
    """Anyone but a customer looks over the sample customer's shoulder."""
    is_own = is_customer(request.user)
    email = request.user.get_username() if is_own else SIGN_IN_AS[Role.CUSTOMER]
    with open_account(email) as account:
        if request.method == "POST":
            action = request.POST.get("action", "")
            if not is_own or action not in SELF_SERVICE:
                return HttpResponseBadRequest(f"Only a customer acts here, with {', '.join(SELF_SERVICE)}.")
            account.change(ACTIONS[action].sets)
            account.runs_by_customer[action] += 1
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
