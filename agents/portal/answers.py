"""The Ask box, its answer, and "Get help with this"."""

from typing import Any

from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext

from agents.chats import actions, moves, notices
from agents.chats.ask import one_shots
from agents.chats.moves import Kind
from agents.chats.strangers import AllowanceSpent
from agents.chats.ticket_drafts import plain_draft
from agents.grounding.conversation import transcript
from agents.models import Chat
from agents.models.domains import KB_ANSWER
from agents.portal import ticket_form
from agents.portal.chats import transcript_context
from agents.portal.forms import AskForm
from support import languages, page_language
from support.errors import Conflict, Refused, Unavailable
from support.models import Product, SignedInRequest, User
from support.notices import paragraphs, text_of
from support.visits import open_to_widget
from tickets import pages
from tickets.forms import TicketForm
from tickets.unsent import PostedForm, keeps_typing


@open_to_widget
@keeps_typing
@login_required
def ask(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("portal:home")
    form, posted, status = AskForm(request.POST, user=request.user), PostedForm(request), Refused.status
    if form.is_valid():
        asked = {"language": page_language.hint(request), **form.cleaned_data}
        languages.prepare(asked["question"])
        try:
            chat_id = posted.send(lambda _: one_shots.ask(actor=request.user, **asked), to="ask")
            return redirect("ask:answer", chat_id)
        except AllowanceSpent as refusal:
            return _without_the_ai(request, posted, refusal, **form.cleaned_data)
        except Refused as refusal:
            form.add_error(None, str(refusal))
            status = refusal.status
    return render(request, "ask/refused.html", {"form": form, "unsent": posted.keep()}, status=status)


@open_to_widget
@login_required
def answer_page(request: SignedInRequest, chat_id: int) -> HttpResponse:
    asked = actions.get_chat(request.user, chat_id, session__agent=KB_ANSWER)
    page_language.speak(request, asked.language)
    context = transcript_context(asked)
    status = 200
    if request.method == "POST":
        try:
            return _get_help(asked, request.user)
        except AllowanceSpent as refusal:
            form = ticket_form.filled_in(request, asked, ticket_form.page_of(asked))
            del form.fields["for_staff"]
            return ticket_form.show(request, asked, form, refusal)
        except Refused as refusal:
            context["refusal"], status = refusal, refusal.status
    del context["said"][1:]  # Once a ticket carries the answer, the answer is a step too.
    context["answer"] = _as_a_step(asked) if asked.outcome else None
    if asked.offers_ticket and not asked.ticket_id:
        context["offered_draft"] = moves.draft_in_own_words(asked)
    state = [asked.outcome, context["activity"]]
    return pages.render_live(request, "ask/answer", context, state=state, status=status)


def _without_the_ai(
    request: SignedInRequest, posted: PostedForm, refusal: Refused, product: Product, question: str
) -> HttpResponse:
    """Offers a search of the articles, and a ticket form that holds the question."""
    action = reverse("portal:new")
    draft = plain_draft([question])
    posted.page, posted.fields = action, {"subject": draft["subject"], "body": draft["body"]}
    posted.keep()
    form = TicketForm(request, page=action)
    del form.fields["for_staff"]  # Only a person can answer now.
    context = {"refusal": refusal, "product": product, "question": question, "form": form, "action": action}
    return render(request, "strangers/no_more_answers.html", context, status=refusal.status)


def _as_a_step(asked: Chat) -> dict[str, Any]:
    result = asked.result or {}
    kind, words = Kind.SOLUTION, actions.answer_in(result)
    if notices.NOT_AVAILABLE() in paragraphs(words):
        kind = Kind.NOTICE
    elif result["citations"] and not result["metadata"]["kb_resolved"]:
        words = [notices.NOT_SURE(), words]
    text = text_of(words, languages.active())
    return {"kind": kind, "text": text, "citations": result["citations"], "created_at": asked.updated_at}


def _get_help(asked: Chat, customer: User) -> HttpResponse:
    metadata = (asked.result or {})["metadata"]
    if not (asked.outcome and metadata["offer_helpdesk"]):
        raise Conflict(gettext("No chat is offered for this question. You can still open a ticket."))
    about: dict[str, Any] = {"product": asked.product, "question": asked.question}
    domain = metadata["offered_domain"]
    try:
        actions.require_running(domain)
        # A customer who goes back and presses the same button returns to the chat.
        begun = customer.chats.filter(outcome="", session__agent=domain, **about).last()
        chat = begun or actions.start(actor=customer, domain=domain, language=asked.language, **about)
        return redirect("ask:chat", chat.pk)
    except Unavailable:
        conversation = transcript(asked.steps.all())
        written = one_shots.write_up(
            actor=customer, product=asked.product, conversation=conversation, language=asked.language
        )
        return redirect("ask:ticket", written.pk)
