from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from support import languages
from support.errors import Conflict, Refused
from support.models import SignedInRequest
from tickets import access, actions, extensions, pages
from tickets.access import team_only
from tickets.desk import buttons, rows, saved_replies, timeline
from tickets.desk.sidebar import sidebar_for
from tickets.forms import CallerTicketForm
from tickets.models import HandoffReason, Priority, Ticket, UnsentForm
from tickets.unsent import PostedForm, keeps_typing


@keeps_typing
@team_only
def new_ticket(request: SignedInRequest) -> HttpResponse:
    form = CallerTicketForm(request)
    if ticket_id := form.open_ticket():
        return redirect("desk:ticket", ticket_id)
    return render(request, "desk/new.html", {"form": form, **sidebar_for(request.user)}, status=form.status)


@keeps_typing
@team_only
def ticket_page(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    if request.method != "POST":
        return _show_ticket(request, ticket_id)
    ticket = access.get_ticket(request.user, ticket_id)
    posted, action = PostedForm(request), request.POST.get("action", "")
    if action in buttons.WRITING:
        posted.fields["mode"] = action
    try:
        return _press(request, action, posted, ticket)
    except Refused as refusal:
        if buttons.is_sending(action) and isinstance(refusal, Conflict):
            posted.fields["read"] = ""  # its writer has been told to look, so a reply is held only once
        return _show_ticket(request, ticket_id, posted.keep(), refusal=refusal)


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


def _press(request: SignedInRequest, action: str, posted: PostedForm, ticket: Ticket) -> HttpResponse:
    user = request.user
    match action.split(":"):
        case ["close"]:
            confirm = f"close:{pages.posted_number(request.POST.get('seen', ''))}"
            return _show_ticket(request, ticket.pk, posted.keep(), confirm_close=confirm)
        # With no script, the saved replies are listed and inserted by posting the form.
        case ["saved"]:
            return _show_ticket(
                request, ticket.pk, posted.keep(), offered=saved_replies.offered(ticket, user)
            )
        case ["saved", saved_id]:
            typed, number = posted.fields.get("body", ""), pages.posted_number(saved_id)
            body = saved_replies.added_to(typed, number, ticket=ticket, user=user)
            return _show_ticket(request, ticket.pk, posted.keep(body=body))
        case [name, _] if name in extensions.insert_buttons():
            posted.keep(body=buttons.insert(action, posted, ticket=ticket, actor=user), mode="reply")
            return redirect(ticket)
    awaited_approval = ticket.awaits_approval
    buttons.press(posted, ticket=ticket, actor=user)
    if awaited_approval and ticket.handoff_reason == HandoffReason.TAKEN_OVER:
        messages.warning(
            request, "The AI has stopped, so the action that was waiting for approval is cancelled."
        )
    if buttons.empties_the_box(action):
        posted.start_again()
    elif action == "publish":
        posted.keep(title="")
    else:
        posted.keep()
    return redirect(ticket)


def _show_ticket(
    request: SignedInRequest,
    ticket_id: int,
    kept: UnsentForm | None = None,
    *,
    refusal: Refused | None = None,
    offered: saved_replies.Offered | None = None,
    confirm_close: str = "",
) -> HttpResponse:
    ticket, state = timeline.get_with_state(request.user, ticket_id)
    kept = kept or pages.unsent_form(request)
    context = {
        "ticket": ticket,
        "badge": rows.badge(ticket),
        "timeline": timeline.entries(request.user, ticket),
        "priorities": Priority.choices[::-1],
        "language_name": languages.name_of(ticket.language),
        "languages": languages.choices(),
        "unsent": kept,
        "draft": kept.fields | {"tag": request.POST.get("tag", "")},
        "confirm_close": confirm_close,
        "refusal": refusal,
        "offered": offered,
        **sidebar_for(request.user),
    }
    status = refusal.status if refusal else 200
    return pages.render_live(request, "desk/ticket", context, state=state, status=status)
