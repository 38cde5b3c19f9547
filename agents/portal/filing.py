"""The new-ticket form, filled in from a question, a one-shot draft or a chat. The customer files it."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from agents.chats import actions, moves
from agents.chats.ticket_drafts import plain_draft
from agents.domains import WRITE_UP
from agents.models import Chat
from support.errors import Refused
from support.models import SignedInRequest
from tickets import pages
from tickets.forms import TicketForm


@login_required
def new_ticket(request: SignedInRequest, chat_id: int) -> HttpResponse:
    chat = actions.get_chat(request.user, chat_id)
    if chat.ticket_id and chat.outcome != Chat.Outcome.LINKED and request.method != "POST":
        return redirect("portal:ticket", chat.ticket_id)
    draft = (chat.result or {}).get("draft") or chat.draft or plain_draft(moves.written(chat))
    form = filled_in(chat, draft, request.POST or None)
    send = partial(form.open_ticket, request.user, request.FILES.getlist("files"))
    if form.is_bound and (
        ticket := actions.leave_for_a_ticket(chat=chat, actor=request.user, send_form=send)
    ):
        return redirect("portal:ticket", ticket.pk)
    return show(request, chat, form)


def filled_in(chat: Chat, draft: Mapping[str, Any], posted: Mapping[str, Any] | None = None) -> TicketForm:
    category = chat.product.category_named(draft.get("category"))
    words = {name: draft.get(name) for name in ("subject", "body")}
    return TicketForm(posted, initial={"product": chat.product, "category": category, **words})


def show(request: HttpRequest, chat: Chat, form: TicketForm, refusal: Refused | None = None) -> HttpResponse:
    is_drafting = chat.session.agent == WRITE_UP and chat.is_working and not form.is_bound
    return pages.render_live(
        request,
        "ask/ticket",
        {"chat": chat, "form": form, "is_drafting": is_drafting, "refusal": refusal},
        state=[is_drafting],
        status=refusal.status if refusal else form.status,
    )
