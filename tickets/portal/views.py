from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from support.errors import Refused
from support.models import SignedInRequest
from tickets import access, actions, extensions, pages
from tickets.actions import ratings
from tickets.forms import TicketForm
from tickets.mail.links import rating_url, ticket_for_solved_link
from tickets.models import Channel, Ticket
from tickets.thread import bubbles


@login_required
def home(request: SignedInRequest) -> HttpResponse:
    tickets = access.visible_tickets(request.user).filter(requester=request.user)
    page = pages.page_of(tickets.order_by("-updated_at", "-id"), request)
    return render(request, "portal/home.html", {"page": page})


@login_required
def new_ticket(request: SignedInRequest) -> HttpResponse:
    form = TicketForm(request.POST or None)
    if ticket := form.open_ticket(request.user, request.FILES.getlist("files")):
        return redirect("portal:ticket", ticket.pk)
    return render(request, "portal/new.html", {"form": form}, status=form.status)


@login_required
def ticket_page(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    ticket = access.get_own_ticket(request.user, ticket_id)
    if request.method != "POST":
        return _show(request, ticket, draft=pages.take_draft(request))
    body = request.POST.get("body", "")
    try:
        return redirect("portal:ticket", _act(request, ticket, body))
    except Refused as refusal:
        ticket = access.get_own_ticket(request.user, ticket_id)
        return _show(request, ticket, draft={"body": body}, refusal=refusal)


def solved_by_mail(request: HttpRequest, token: str) -> HttpResponse:
    """Mail scanners follow links, so the link only asks and the button acts."""
    ticket = ticket_for_solved_link(token)
    if request.method == "POST":
        try:
            actions.mark_solved(ticket=ticket, actor=ticket.requester)
        except Refused as refusal:
            context = {"ticket": ticket, "refusal": refusal}
            return render(request, "portal/solved.html", context, status=refusal.status)
        return redirect("portal:solved-by-mail", token)
    return render(request, "portal/solved.html", {"ticket": ticket, "rating_url": rating_url(ticket)})


def _act(request: SignedInRequest, ticket: Ticket, body: str) -> int:
    """Do what the button says, and give the ticket to show next: a reply to a closed one starts another."""
    actor = request.user
    match request.POST.get("action", ""):
        case "reply":
            files = request.FILES.getlist("files")
            message = actions.write_as_customer(
                ticket=ticket, actor=actor, body=body, files=files, channel=Channel.PORTAL
            )
            return message.ticket_id
        case "person":
            actions.request_person(ticket=ticket, actor=actor)
        case "solved":
            actions.mark_solved(ticket=ticket, actor=actor)
        case "good" | "bad" as score:
            ratings.rate(ticket=ticket, actor=actor, score=score)
        case other:
            extensions.press(other, ticket=ticket, actor=actor)
    pages.keep_draft(request, body=body)
    return ticket.pk


def _show(
    request: HttpRequest, ticket: Ticket, *, draft: dict[str, str], refusal: Refused | None = None
) -> HttpResponse:
    public = access.public_messages(ticket).select_related("author")
    thread = bubbles(ticket, public, customer_name="You", staff_name=lambda user: user.name or "Our team")
    choice = extensions.pending_choice(ticket)
    return pages.render_live(
        request,
        "portal/ticket",
        {"ticket": ticket, "thread": thread, "pending": choice, "draft": draft, "refusal": refusal},
        # Only what the customer can see, or the version would give a note away.
        state=[ticket.status, ticket.handler, ticket.awaits_approval, public.count(), choice],
        status=refusal.status if refusal else 200,
    )
