"""The desk's queue of calls that await approval."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from agents.diagnosis.approvals import DECISIONS, awaiting_approval, visible_calls
from agents.tools import wording
from support.errors import Refused
from support.models import SignedInRequest, User
from tickets import access, pages
from tickets.access import team_only
from tickets.desk.sidebar import sidebar_for
from tickets.queues import QUEUES


@team_only
def approvals(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return _show_approvals(request)
    name, _, call_id = request.POST.get("action", "").partition(":")
    try:
        if name not in DECISIONS:
            raise Refused("Approve the action or reject it.")
        call = get_object_or_404(visible_calls(request.user), pk=pages.posted_number(call_id))
        DECISIONS[name](call=call, actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return _show_approvals(request, status=refusal.status)
    outcome = "The AI will run it now." if name == "approve" else "The ticket is now under “Needs a person”."
    decided = f"{wording.for_staff(call)} on #{call.session.ticket_id} is {call.status}."
    messages.success(request, f"{decided} {outcome}")
    return redirect("approvals")


def _show_approvals(request: SignedInRequest, *, status: int = 200) -> HttpResponse:
    user, queue = request.user, QUEUES["approvals"]
    page = pages.page_of(queue.of(access.visible_tickets(user), user.pk), request)
    calls = list(awaiting_approval(page.tickets))
    sidebar = sidebar_for(user)
    return pages.render_live(
        request,
        "agents/approvals",
        {
            "queue": queue,
            "current_queue": "approvals",
            "page": page,
            "calls": calls,
            "team": User.objects.team(),
            **sidebar,
        },
        state=[list(sidebar["queues"]), [call.pk for call in calls]],
        status=status,
    )
