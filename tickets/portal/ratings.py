from functools import partial

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _

from support import page_language
from support.errors import Refused
from support.models import SignedInRequest
from support.visits import open_to_widget
from tickets import access, unsent
from tickets.actions import ratings
from tickets.mail.links import ticket_for_rating_link
from tickets.models import Rating, Ticket
from tickets.unsent import PostedForm, keeps_typing


@open_to_widget
@keeps_typing
@login_required
def rate(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    ticket = access.get_own_ticket(request.user, ticket_id)
    return _rating_page(request, ticket, then=reverse("portal:ticket", args=[ticket_id]))


def rate_by_mail(request: HttpRequest, token: str) -> HttpResponseBase:
    """Mail scanners follow links, so the link only ticks a choice and the button acts."""
    ticket = ticket_for_rating_link(token)
    respond = partial(_rating_page, request, ticket, then=request.path)
    return unsent.answer_for(ticket.requester_id, request, respond)


def _rating_page(request: HttpRequest, ticket: Ticket, *, then: str) -> HttpResponse:
    page_language.speak(request, ticket.language)
    stored = Rating.objects.filter(ticket=ticket, is_outdated=False).first() or Rating()
    refusal = None
    if request.method == "POST":
        posted = PostedForm(request, writer=ticket.requester)
        score, comment = request.POST.get("score", ""), request.POST.get("comment", "")
        try:
            ratings.rate(ticket=ticket, actor=ticket.requester, score=score, comment=comment)
        except Refused as error:
            refusal, kept = error, posted.keep()
        else:
            posted.discard()
            messages.success(request, _("Thank you. Your rating is saved."))
            return redirect(then)
    else:
        # With its query, so that a score kept from one link in a mail does not overrule the other link.
        kept = unsent.for_page(request, request.get_full_path(), writer=ticket.requester)
        score = kept.fields.get("score", request.GET.get("score", stored.score))
        comment = kept.fields.get("comment", stored.comment)
    context = {"ticket": ticket, "stored": stored, "score": score, "comment": comment, "refusal": refusal}
    context |= {"scores": Rating.Score.choices, "unsent": kept}
    return render(request, "portal/rate.html", context, status=refusal.status if refusal else 200)
