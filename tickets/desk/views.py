from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from support.errors import Conflict, Refused
from support.models import SignedInRequest
from tickets import access, actions, extensions, pages, queues
from tickets.access import team_only
from tickets.desk import bulk, buttons, rows, saved_replies, timeline
from tickets.desk.sidebar import sidebar_for
from tickets.forms import CallerTicketForm
from tickets.models import Priority


@team_only
def queue_page(request: SignedInRequest, issue_id: int | None = None) -> HttpResponse:
    if request.method != "POST":
        return _show_queue(request, issue_id)
    try:
        outcome = bulk.press(request.POST, actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return _show_queue(request, issue_id, status=refusal.status)
    for line in outcome.failures():
        messages.error(request, line)
    if not outcome.done:
        return _show_queue(request, issue_id, status=max(each.status for each in outcome.refusals.values()))
    messages.success(request, outcome.success())
    return redirect(request.get_full_path())


@team_only
def new_ticket(request: SignedInRequest) -> HttpResponse:
    form = CallerTicketForm(request.POST or None)
    if ticket := form.open_ticket(request.user, request.FILES.getlist("files")):
        return redirect(ticket)
    return render(request, "desk/new.html", {"form": form, **sidebar_for(request.user)}, status=form.status)


@team_only
def ticket_page(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    if request.method != "POST":
        return _show_ticket(request, ticket_id, pages.take_draft(request))
    user, ticket = request.user, access.get_ticket(request.user, ticket_id)
    action = request.POST.get("action", "")
    draft = {name: request.POST.get(name, "") for name in ("body", "mode", "read")}
    if is_writing := action in buttons.WRITING:
        draft["mode"] = action
    try:
        # With no script, the saved replies are listed and inserted by posting the draft.
        match action.split(":"):
            case ["saved"]:
                return _show_ticket(request, ticket_id, draft, offered=saved_replies.offered(ticket, user))
            case ["saved", saved_id]:
                number = pages.posted_number(saved_id)
                draft["body"] = saved_replies.added_to(draft["body"], number, ticket=ticket, user=user)
                return _show_ticket(request, ticket_id, draft)
            case [name, _] if name in extensions.inserts:
                pages.keep_draft(request, **extensions.insert(action, draft, ticket=ticket, actor=user))
                return redirect(ticket)
        buttons.press(request.POST, files=request.FILES.getlist("files"), ticket=ticket, actor=user)
    except Refused as refusal:
        if is_writing and isinstance(refusal, Conflict):
            draft["read"] = ""  # its writer has been told to look, so a reply is held only once
        typed = {name: request.POST.get(name, "") for name in ("title", "tag")}
        return _show_ticket(request, ticket_id, draft | typed, refusal=refusal)
    if not is_writing:
        pages.keep_draft(request, **draft)
    return redirect(ticket)


@team_only
def saved_reply_menu(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    offered = saved_replies.offered(access.get_ticket(request.user, ticket_id), request.user)
    return render(request, "desk/saved_replies.html", {"offered": offered})


@team_only
@require_POST
def viewers(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    others = actions.report_viewing(
        ticket=access.get_ticket(request.user, ticket_id),
        actor=request.user,
        is_writing=request.POST.get("writing") == "true",
    )
    return render(request, "desk/viewers.html", {"viewers": others})


def _show_queue(request: SignedInRequest, issue_id: int | None, *, status: int = 200) -> HttpResponse:
    shown = queues.listing(request.GET, request.user, issue_id)
    page = rows.page_of(shown, request)
    listed = rows.as_text(page.tickets)
    sidebar = sidebar_for(request.user)
    context = {
        "queue": shown.queue,
        "current_queue": shown.key,
        "words": shown.words,
        "tag": shown.tag,
        "page": page,
        "rows": listed,
        **sidebar,
    }
    state = [list(sidebar["queues"]), listed, page.has_next]
    return pages.render_live(request, "desk/queue", context, state=state, status=status)


def _show_ticket(
    request: SignedInRequest,
    ticket_id: int,
    draft: dict[str, str],
    *,
    refusal: Refused | None = None,
    offered: saved_replies.Offered | None = None,
) -> HttpResponse:
    ticket, state = timeline.get_with_state(request.user, ticket_id)
    context = {
        "ticket": ticket,
        "badge": rows.badge(ticket),
        "timeline": timeline.entries(ticket),
        "priorities": Priority.choices[::-1],
        "draft": draft,
        "refusal": refusal,
        "offered": offered,
        **sidebar_for(request.user),
    }
    status = refusal.status if refusal else 200
    return pages.render_live(request, "desk/ticket", context, state=state, status=status)
