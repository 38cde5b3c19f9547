from collections.abc import Iterable

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext

from support import page_language
from support.errors import Refused
from support.models import SignedInRequest, User
from support.visits import open_to_widget
from tickets import access, actions, extensions, pages, unread
from tickets.actions import ratings
from tickets.attachments.storing import Files
from tickets.forms import TicketForm
from tickets.mail.links import message_id_in_solved_link, rating_url, ticket_for_solved_link
from tickets.models import Channel, Message, Party, Ticket, UnsentForm
from tickets.strangers.views import receipt
from tickets.thread import bubbles
from tickets.unsent import PostedForm, keeps_typing, unanswered_messages


@open_to_widget
@login_required
def home(request: SignedInRequest) -> HttpResponse:
    tickets = access.own_tickets(request.user).annotate(
        is_unread=unread.is_unread(), **extensions.annotations()
    )
    page = pages.page_of(tickets.order_by("-updated_at", "-id"), request)
    issues = access.followed_issues(request.user) if page.number == 1 else []
    return render(request, "portal/home.html", {"page": page, "issues": issues})


@open_to_widget
@keeps_typing
@login_required
def new_ticket(request: SignedInRequest) -> HttpResponse:
    form = TicketForm(request, product=request.GET.get("product"))
    if ticket_id := form.open_ticket():
        return redirect("portal:ticket", ticket_id)
    return render(request, "portal/new.html", {"form": form}, status=form.status)


@open_to_widget
@keeps_typing
@login_required
def ticket_page(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    if request.user.is_stranger:
        return receipt(request, ticket_id)
    ticket = access.get_own_ticket(request.user, ticket_id)
    page_language.speak(request, ticket.language)
    if request.method != "POST":
        return _show(request, ticket, pages.unsent_form(request))
    posted, action = PostedForm(request), request.POST.get("action", "")
    if action == "close":
        return _show(request, ticket, posted.keep(), asks_to_close=not ticket.is_finished)
    try:
        if action == "reply":
            return redirect("portal:ticket", _reply(posted, ticket, request.user))
        _press(action, ticket, request.user)
    except Refused as refusal:
        ticket = access.get_own_ticket(request.user, ticket_id)
        return _show(request, ticket, posted.keep(), refusal=refusal)
    posted.keep()
    return redirect("portal:ticket", ticket_id)


def solved_by_mail(request: HttpRequest, token: str) -> HttpResponse:
    """Mail scanners follow links, so the link only asks and the button acts."""
    ticket = ticket_for_solved_link(token)
    page_language.speak(request, ticket.language)
    if request.method == "POST":
        try:
            about = message_id_in_solved_link(token)
            actions.mark_solved(ticket=ticket, actor=ticket.requester, channel=Channel.MAIL, message_id=about)
        except Refused as refusal:
            context = {"ticket": ticket, "refusal": refusal}
            return render(request, "portal/solved.html", context, status=refusal.status)
        return redirect(request.path if ticket.is_finished else f"{request.path}?sent")
    context = {"ticket": ticket, "rating_url": rating_url(ticket), "was_sent": "sent" in request.GET}
    return render(request, "portal/solved.html", context)


def _reply(posted: PostedForm, ticket: Ticket, actor: User) -> int:
    """Returns the id of the ticket to show next, since a reply to a closed one starts another."""

    def write(files: Files) -> Message:
        body = posted.fields.get("body", "")
        channel = Channel.of(posted.request)
        return actions.write_as_customer(
            ticket=ticket, actor=actor, body=body, files=files, channel=channel, seen_at=posted.seen_at
        )

    if ticket.is_finished:
        actions.prepare_to_open(ticket.subject, posted.fields.get("body", ""))
    message_id = posted.send(write, to=f"ticket:{ticket.pk}", unanswered=unanswered_messages())
    return Message.objects.get(pk=message_id).ticket_id


def _press(action: str, ticket: Ticket, actor: User) -> None:
    match action.split(":"):
        case ["person"]:
            actions.request_person(ticket=ticket, actor=actor)
        case ["solved"]:
            actions.mark_solved(ticket=ticket, actor=actor)
        case ["solved", message_id]:
            actions.mark_solved(ticket=ticket, actor=actor, message_id=pages.posted_number(message_id))
        case ["end"]:
            actions.end_as_customer(ticket=ticket, actor=actor)
        case ["good" | "bad" as score]:
            ratings.rate(ticket=ticket, actor=actor, score=score)
        case _:
            extensions.press(action, ticket=ticket, actor=actor)


def _standing_solution(ticket: Ticket, public: Iterable[Message]) -> Message | None:
    """Returns the AI's last message if it offers a solution, and only notices have come since."""
    if not ticket.is_with_ai or ticket.ai_is_working:
        return None
    last = [message for message in public if message.author_role != Party.SYSTEM][-1]
    return last if last.offers_solution else None


def _show(
    request: SignedInRequest,
    ticket: Ticket,
    kept: UnsentForm,
    *,
    refusal: Refused | None = None,
    asks_to_close: bool = False,
) -> HttpResponse:
    public = access.public_messages(ticket).select_related("author")
    team = gettext("Our team")
    thread = bubbles(ticket, public, customer_name=gettext("You"), staff_name=lambda user: user.name or team)
    choice = extensions.pending_choice(ticket)
    response = pages.render_live(
        request,
        "portal/ticket",
        {
            "ticket": ticket,
            "thread": thread,
            "solution": lambda: _standing_solution(ticket, public),  # A poll that finds no news reads none.
            "pending": choice,
            "unsent": kept,
            "asks_to_close": asks_to_close,
            "refusal": refusal,
        },
        # Only what the customer can see, or the version would give a note away.
        state=[
            ticket.status,
            ticket.handler,
            ticket.awaits_approval,
            ticket.has_unread_reply,
            public.count() if "version" in request.GET else len(public),  # A whole page reads them anyway.
            choice,
        ],
        status=refusal.status if refusal else 200,
    )
    # A poll that finds no news is empty, and has read no message.
    if request.method == "GET" and response.content:
        unread.mark_seen(ticket=ticket, actor=request.user, latest=list(public)[-1])
    return response
