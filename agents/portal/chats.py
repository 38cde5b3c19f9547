"""A chat's page. It polls only while the agent works, so no update can touch a draft under review."""

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from agents.chats import actions
from agents.chats.moves import Waiting
from agents.models import Chat
from agents.portal import filing
from agents.portal.forms import DraftForm
from agents.portal.transcript import shown
from support.errors import Conflict, Refused, Unavailable
from support.models import SignedInRequest
from tickets import access, pages
from tickets.models import Channel


@login_required
def chat_page(request: SignedInRequest, chat_id: int) -> HttpResponse:
    chat = actions.get_chat(request.user, chat_id, is_conversation=True)
    if request.method != "POST":
        return _show(request, chat, draft=pages.take_draft(request))
    if request.POST.get("action") == "confirm":
        return _confirm(request, chat)
    body = request.POST.get("body", "")
    try:
        _act(request, chat, body)
    except Refused as refusal:
        if request.POST.get("action") == "discard":  # its body is the ticket's, not a reply
            return _show(request, chat, draft_form=DraftForm(request.POST, chat=chat), refusal=refusal)
        return _show(request, chat, draft={"body": body}, refusal=refusal)
    return redirect("ask:chat", chat.pk)


@login_required
def filed_chat(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    ticket = access.get_ticket(request.user, ticket_id)
    chat = get_object_or_404(Chat.objects.led_to(ticket).select_related("customer", "product"))
    template = "ask/steps.html" if "HX-Request" in request.headers else "ask/filed.html"
    return render(request, template, {"ticket": ticket, "chat": chat, "product": chat.product, **shown(chat)})


def _act(request: SignedInRequest, chat: Chat, body: str) -> None:
    match request.POST.get("action"):
        case "reply":
            _resume(request, chat, text=body)
        case "no" if chat.waiting_for == Waiting.FEEDBACK:  # what is typed says why it did not help
            _resume(request, chat, text=body, accept=False)
        case "yes" | "no" as answer:
            _resume(request, chat, accept=answer == "yes")
            pages.keep_draft(request, body=body)
        case "discard":
            _resume(request, chat, accept=False)
        case "end":
            actions.abort(chat=chat, actor=request.user)
            pages.keep_draft(request, body=body)
        case _:
            raise Refused("That is not something you can do to a chat.")


def _resume(request: SignedInRequest, chat: Chat, *, text: str = "", accept: bool | None = None) -> None:
    prompt_id = pages.posted_number(request.POST.get("prompt", ""))
    try:
        actions.resume(chat=chat, actor=request.user, prompt_id=prompt_id, text=text, accept=accept)
    except Conflict as stale:
        news = "has ended" if chat.outcome else "has moved on"
        raise Conflict(f"This chat {news} since that page was shown, so nothing was sent.") from stale


def _confirm(request: SignedInRequest, chat: Chat) -> HttpResponse:
    form = DraftForm(request.POST, chat=chat)
    try:
        if not form.is_valid():
            raise Refused("The ticket was not sent. Correct the draft, and send it again.")
        edits = {"category": None} | form.cleaned_data
        actions.confirm(chat=chat, actor=request.user, edits=edits, channel=Channel.PORTAL)
    except Refused as refusal:
        if chat.waiting_for == Waiting.CONFIRM and not isinstance(refusal, Unavailable):
            return _show(request, chat, draft_form=form, refusal=refusal)
        # The chat can no longer take the customer's edits, and the ordinary form can.
        return filing.show(request, chat, filing.filled_in(chat, request.POST), refusal)
    return redirect("portal:ticket", chat.ticket_id) if chat.ticket_id else redirect("ask:chat", chat.pk)


def _show(
    request: SignedInRequest,
    chat: Chat,
    *,
    draft: dict[str, str] | None = None,
    draft_form: DraftForm | None = None,
    refusal: Refused | None = None,
) -> HttpResponse:
    steps = shown(chat)
    context = {"chat": chat, "product": chat.product, "draft": draft, "refusal": refusal, **steps}
    review = {"draft_form": draft_form or DraftForm(chat=chat)} if chat.waiting_for == Waiting.CONFIRM else {}
    state = [chat.prompt_id, chat.outcome, len(steps["said"]), steps["activity"]]
    return pages.render_live(
        request, "ask/chat", {**context, **review}, state=state, status=refusal.status if refusal else 200
    )
