"""A chat's page. It polls only while the agent works, so no update can touch a draft under review."""

from itertools import takewhile
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext

from agents.chats import actions
from agents.chats.moves import Kind, Waiting
from agents.models import Chat
from agents.portal import ticket_form
from agents.portal.forms import DraftForm
from support import languages, page_language
from support.errors import Conflict, Refused, Unavailable
from support.models import SignedInRequest
from support.visits import open_to_widget
from tickets import access, pages, unsent
from tickets.attachments.storing import Files
from tickets.models import Channel, Ticket, UnsentForm
from tickets.records.archive import fields_of
from tickets.strangers.fields import ask_for_an_address
from tickets.unsent import PostedForm, keeps_typing


@open_to_widget
@keeps_typing
@login_required
def chat_page(request: SignedInRequest, chat_id: int) -> HttpResponse:
    chat = actions.get_chat(request.user, chat_id, is_conversation=True)
    page_language.speak(request, chat.language)
    if request.method != "POST":
        return _show(request, chat)
    action = request.POST.get("action", "")
    # The page has two forms: the ticket's draft, and the reply box.
    is_draft = action in ("confirm", "discard") or "subject" in request.POST
    posted = PostedForm(request, ticket_form.page_of(chat) if is_draft else "")
    if action == "confirm":
        return _confirm(request, chat, posted)
    try:
        _act(request, chat, action, posted)
    except Refused as refusal:
        kept = posted.keep()
        return _show(request, chat, None if is_draft else kept, refusal=refusal)
    return redirect("ask:chat", chat.pk)


@open_to_widget
@login_required
def filed_chat(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    ticket = access.get_ticket(request.user, ticket_id)
    is_own = ticket.requester_id == request.user.pk  # The desk shows this page too.
    page_language.speak(request, ticket.language if is_own else settings.LANGUAGE_CODE)
    chat = get_object_or_404(Chat.objects.led_to(ticket).select_related("customer", "product"))
    template = "ask/steps.html" if "HX-Request" in request.headers else "ask/filed.html"
    return render(request, template, {"ticket": ticket, **transcript_context(chat)})


def transcript_context(chat: Chat) -> dict[str, Any]:
    """Returns what was said, and what a working agent has done since. A step's data is left out."""
    shown = "id kind citations created_at"
    steps = [
        fields_of(step, shown) | {"text": step.text_in(languages.active())} for step in chat.shown_steps()
    ]
    latest = takewhile(lambda step: step["kind"] == Kind.ACTIVITY, reversed(steps))
    return {
        "chat": chat,
        "product": chat.product,
        "said": [step for step in steps if step["kind"] != Kind.ACTIVITY],
        "activity": [step["text"] for step in latest][::-1] if chat.is_working else [],
    }


def _act(request: SignedInRequest, chat: Chat, action: str, posted: PostedForm) -> None:
    body = posted.fields.get("body", "")
    match action:
        case "reply":
            question = f"chat:{chat.pk}:{request.POST.get('prompt')}"
            posted.send(lambda _: _resume(request, chat, text=body), to=question)
            return
        case "no" if chat.waiting_for == Waiting.FEEDBACK:  # The typed text says why it did not help.
            _resume(request, chat, text=body, accept=False)
            posted.discard()
            return
        case "yes" | "no" | "discard":
            _resume(request, chat, accept=action == "yes")
        case "end":
            actions.abort(chat=chat, actor=request.user)
        case _:
            raise Refused(gettext("That is not something you can do to a chat."))
    posted.keep()


def _resume(request: SignedInRequest, chat: Chat, *, text: str = "", accept: bool | None = None) -> Chat:
    prompt_id = pages.posted_number(request.POST.get("prompt", ""))
    try:
        actions.resume(chat=chat, actor=request.user, prompt_id=prompt_id, text=text, accept=accept)
    except Conflict as stale:
        ended = gettext("This chat has ended since that page was shown, so nothing was sent.")
        moved_on = gettext("This chat has moved on since that page was shown, so nothing was sent.")
        raise Conflict(ended if chat.outcome else moved_on) from stale
    return chat


def _confirm(request: SignedInRequest, chat: Chat, posted: PostedForm) -> HttpResponse:
    form = DraftForm(request.POST, chat=chat, unsent=UnsentForm())
    ask_for_an_address(form, request)

    def file(files: Files) -> Ticket:
        if not form.is_valid():
            raise Refused(gettext("The ticket was not sent. Correct the draft, and send it again."))
        edits = {"category": None} | form.cleaned_data
        ticket = actions.confirm(
            chat=chat, actor=request.user, edits=edits, channel=Channel.of(request), files=files
        )
        if ticket is None:
            raise Conflict(gettext("This chat is already a ticket."))
        return ticket

    try:
        return redirect("portal:ticket", posted.send(file, to=f"draft:{chat.pk}"))
    except Refused as refusal:
        if chat.is_filed:
            return ticket_form.already_filed(posted, chat)
        form.unsent = posted.keep()
        if chat.waiting_for == Waiting.CONFIRM and not isinstance(refusal, Unavailable):
            return _show(request, chat, draft_form=form, refusal=refusal)
        # The chat can no longer take the customer's edits, and the ordinary form can.
        return ticket_form.show(request, chat, ticket_form.filled_in(request, chat, posted.page), refusal)


def _show(
    request: SignedInRequest,
    chat: Chat,
    kept: UnsentForm | None = None,
    *,
    draft_form: DraftForm | None = None,
    refusal: Refused | None = None,
) -> HttpResponse:
    context = transcript_context(chat)
    context.update(unsent=kept or pages.unsent_form(request), refusal=refusal)
    if chat.waiting_for == Waiting.CONFIRM:
        if draft_form is None:
            draft_form = DraftForm(chat=chat, unsent=unsent.for_page(request, ticket_form.page_of(chat)))
            ask_for_an_address(draft_form, request)
        context["draft_form"] = draft_form
    state = [chat.prompt_id, chat.outcome, len(context["said"]), context["activity"]]
    return pages.render_live(
        request, "ask/chat", context, state=state, status=refusal.status if refusal else 200
    )
