"""The new-ticket form, filled in from a question, a one-shot draft or a chat. The customer files it."""

from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext as _

from agents.chats import actions, moves
from agents.models import Chat
from agents.models.domains import WRITE_UP
from support import page_language
from support.errors import Refused
from support.models import SignedInRequest
from support.visits import open_to_widget
from tickets import pages
from tickets.forms import TicketForm
from tickets.models import Ticket
from tickets.unsent import PostedForm, keeps_typing


@open_to_widget
@keeps_typing
@login_required
def new_ticket(request: SignedInRequest, chat_id: int) -> HttpResponse:
    chat = actions.get_chat(request.user, chat_id)
    page_language.speak(request, chat.language)
    form = filled_in(request, chat)
    if ticket_id := form.open_ticket(partial(actions.leave_for_a_ticket, chat=chat)):
        return redirect("portal:ticket", ticket_id)
    if not chat.is_filed:
        return show(request, chat, form)
    if form.is_bound:
        return already_filed(PostedForm(request), chat)
    return redirect("portal:ticket", chat.ticket_id)


def page_of(chat: Chat) -> str:
    """Edits to a chat's draft are kept for this page too, so that they outlast the chat."""
    return reverse("ask:ticket", args=[chat.pk])


def filled_in(request: SignedInRequest, chat: Chat, page: str = "") -> TicketForm:
    draft = (chat.result or {}).get("draft") or chat.draft or moves.draft_in_own_words(chat)
    form = TicketForm(request, page=page, product=chat.product, **draft)
    # A draft names its category, where this form has an id.
    category = form.initial.get("category")
    form.initial["category"] = chat.product.category_named(category) or category
    return form


def already_filed(posted: PostedForm, chat: Chat) -> HttpResponse:
    """A chat becomes one ticket. Whatever a second tab has to add goes into that ticket's reply box."""
    assert chat.ticket
    if chat.customer.is_stranger:  # They have no reply box, and may be correcting their address.
        posted.page = reverse("portal:new")
    else:
        posted.page = reverse("portal:ticket", args=[chat.ticket_id])
        posted.fields = {"body": _what_is_new(posted, chat.ticket)}
    posted.keep()
    already = _("This is already ticket #%(number)s, so no second one was opened.")
    messages.info(posted.request, already % {"number": chat.ticket_id})
    return redirect(posted.page)


def _what_is_new(posted: PostedForm, ticket: Ticket) -> str:
    typed = (posted.fields.get(name, "").replace("\r\n", "\n").strip() for name in ("subject", "body"))
    filed = (ticket.subject, ticket.messages.earliest("id").body)
    return "\n\n".join(text for text in typed if text and text not in filed)


def show(request: HttpRequest, chat: Chat, form: TicketForm, refusal: Refused | None = None) -> HttpResponse:
    is_drafting = chat.session.agent == WRITE_UP and chat.is_working and not form.is_bound
    return pages.render_live(
        request,
        "ask/ticket",
        {"chat": chat, "form": form, "is_drafting": is_drafting, "refusal": refusal},
        state=[is_drafting],
        status=refusal.status if refusal else form.status,
    )
