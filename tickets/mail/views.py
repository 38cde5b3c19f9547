"""The desk's page of mail that needs a person, and the raw mail behind a message."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from support.errors import Refused
from support.models import SignedInRequest
from tickets import access, pages
from tickets.access import team_only
from tickets.attachments.serving import as_download
from tickets.desk.sidebar import sidebar_for
from tickets.mail import inbox, outbox
from tickets.models import IncomingMail, Poll
from tickets.models.outbox import UNDELIVERED

State = IncomingMail.State
LISTS = {"held": "Held", "aside": "Set aside", "undelivered": "Not delivered"}


@team_only
def mail_page(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return _show(request)
    name, _, number = request.POST.get("action", "").partition(":")
    try:
        messages.success(request, _press(request, name, pages.posted_number(number)))
    except Refused as refusal:
        messages.error(request, str(refusal))
        return _show(request, status=refusal.status)
    return redirect(request.get_full_path())


@team_only
def original(request: SignedInRequest, mail_id: int) -> FileResponse:
    mail = get_object_or_404(access.visible_incoming_mail(request.user), pk=mail_id)
    return as_download(mail.raw, name=f"mail-{mail.pk}.eml")


def _press(request: SignedInRequest, name: str, number: int) -> str:
    """Does what the button says, and says what came of it."""
    if name == "drop":
        outbox.dismiss(
            get_object_or_404(access.visible_messages(request.user), mail=number), actor=request.user
        )
        return "Dismissed. The warning stays under its message."
    if name == "send":
        reply = access.visible_outgoing_mail(request.user).filter(pk=number).exclude(message=None)
        if not outbox.send_again(reply, actor=request.user):
            raise Refused("That mail is already on its way.")
        return "It will be sent again."
    mail = get_object_or_404(access.visible_incoming_mail(request.user), pk=number)
    if name == "retry":
        inbox.retry(mail=mail, actor=request.user)
        return f"The mail is now on ticket #{mail.ticket_id}."
    if name == "dismiss":
        inbox.dismiss(mail=mail, actor=request.user)
        return "Dismissed. It stays under “Set aside”."
    raise Refused("That is not something you can do to a mail.")


def _show(request: SignedInRequest, *, status: int = 200) -> HttpResponse:
    incoming = access.visible_incoming_mail(request.user).order_by("-id")
    incoming = incoming.select_related("product", "decided_by")
    undelivered = access.visible_outgoing_mail(request.user).filter(UNDELIVERED)
    rows = {
        "held": incoming.filter(state=State.HELD),
        "aside": incoming.filter(state__in=[State.AUTOMATIC, State.BOUNCE, State.DISMISSED]),
        "undelivered": undelivered.select_related("message__ticket", "recipient").order_by("-id"),
    }
    shown = request.GET.get("list", "held")
    if shown not in rows:
        raise Http404
    context = {
        "lists": LISTS,
        "shown": shown,
        "page": Paginator(rows[shown], pages.PAGE_SIZE).get_page(request.GET.get("page")),
        "failing": Poll.objects.failing().select_related("mailbox"),
        **sidebar_for(request.user),
    }
    return render(request, "desk/mail.html", context, status=status)
