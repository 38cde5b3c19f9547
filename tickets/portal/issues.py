"""A known issue as its followers see it. The ticket behind it stays its own customer's."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from support.models import SignedInRequest
from support.visits import open_to_widget
from tickets import access, actions
from tickets.models import Follower
from tickets.pages import showing_refusals


@open_to_widget
@login_required
def issue_page(request: SignedInRequest, issue_id: int) -> HttpResponse:
    if request.method == "POST":
        with showing_refusals(request):
            actions.unfollow(issue_id=issue_id, actor=request.user)
            messages.success(request, _("You no longer follow that issue."))
        return redirect("portal:home")
    issue = access.get_followed_issue(request.user, issue_id)
    linked = Follower.objects.filter(issue=issue_id, customer=request.user).values("ticket")
    tickets = access.visible_tickets(request.user).filter(pk__in=linked).order_by("id")
    return render(request, "portal/issue.html", {"issue": issue, "linked_tickets": tickets})
