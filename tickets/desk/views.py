from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.functional import SimpleLazyObject

from support.errors import Refused
from support.models import SignedInRequest, User
from support.templatetags.text import age
from tickets import access, pages, queues, search
from tickets.desk import buttons, timeline
from tickets.forms import CallerTicketForm
from tickets.models import Priority

View = Callable[..., HttpResponse]


def team_only(view: View) -> View:
    @login_required
    @wraps(view)
    def guarded(request: SignedInRequest, **kwargs: Any) -> HttpResponse:
        if not request.user.on_team:
            raise Http404
        return view(request, **kwargs)

    return guarded


@team_only
def queue_page(request: SignedInRequest, issue_id: int | None = None) -> HttpResponse:
    if request.method != "POST":
        return _show_queue(request, issue_id)
    try:
        count, refusals = buttons.hand_back_ticked(request.POST, actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return _show_queue(request, issue_id, status=refusal.status)
    if count:
        messages.success(request, f"Handed {count} ticket{pluralize(count)} back to the AI.")
    for ticket_id, reason in refusals.items():
        messages.error(request, f"#{ticket_id} was not handed back. {reason}")
    if refusals and not count:
        return _show_queue(request, issue_id, status=max(reason.status for reason in refusals.values()))
    return redirect(request.get_full_path())


@team_only
def new_ticket(request: SignedInRequest) -> HttpResponse:
    form = CallerTicketForm(request.POST or None)
    if ticket := form.open_ticket(request.user):
        return redirect(ticket)
    return render(request, "desk/new.html", {"form": form, **sidebar_for(request.user)}, status=form.status)


@team_only
def ticket_page(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    if request.method != "POST":
        return _show_ticket(request, ticket_id, draft=pages.take_draft(request))
    ticket = access.get_ticket(request.user, ticket_id)
    action = request.POST.get("action", "")
    is_writing = action in buttons.WRITING
    draft = {
        "body": request.POST.get("body", ""),
        "mode": action if is_writing else request.POST.get("mode", ""),
    }
    try:
        buttons.press(request.POST, files=request.FILES.getlist("files"), ticket=ticket, actor=request.user)
    except Refused as refusal:
        return _show_ticket(
            request, ticket_id, draft=draft | {"title": request.POST.get("title", "")}, refusal=refusal
        )
    if not is_writing:
        pages.keep_draft(request, **draft)
    return redirect(ticket)


def _show_queue(request: SignedInRequest, issue_id: int | None, *, status: int = 200) -> HttpResponse:
    user, words = request.user, request.GET.get("q", "").strip()
    key = request.GET.get("queue", "all" if words else "needs-person")
    if key not in queues.QUEUES:
        raise Http404
    queue = queues.QUEUES[key]
    if issue_id is not None:
        key, queue = "", queues.linked_to(access.get_ticket(user, issue_id))
    tickets = search.matching(queue.of(access.visible_tickets(user), user), words, user=user)
    page = pages.page_of(queues.with_seen(tickets), request)
    sidebar = sidebar_for(user)
    rows = [(ticket.pk, ticket.updated_at, age(ticket.created_at)) for ticket in page.tickets]
    return pages.render_live(
        request,
        "desk/queue",
        {"queue": queue, "current_queue": key, "words": words, "page": page, **sidebar},
        state=[list(sidebar["queues"]), rows, page.has_next],
        status=status,
    )


def _show_ticket(
    request: SignedInRequest, ticket_id: int, *, draft: dict[str, str], refusal: Refused | None = None
) -> HttpResponse:
    ticket, state = timeline.get_with_state(access.visible_tickets(request.user), ticket_id)
    context = {
        "ticket": ticket,
        "timeline": timeline.entries(ticket),
        "team": User.objects.team(),
        "priorities": Priority.choices[::-1],
        "draft": draft,
        "refusal": refusal,
        **sidebar_for(request.user),
    }
    return pages.render_live(
        request,
        "desk/ticket",
        context,
        state=state,
        status=refusal.status if refusal else 200,
    )


def sidebar_for(user: User) -> dict[str, Any]:
    """Lazy, so that a ticket page's polls count nothing."""
    return {"queues": SimpleLazyObject(lambda: queues.with_sizes(user))}
