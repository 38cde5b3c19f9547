from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import redirect

from agents.diagnosis import pending
from support.models import SignedInRequest
from support.visits import open_to_widget
from tickets import access


@open_to_widget
@login_required
def confirm_identity(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    """The AI's sign-in link leads here. A stranger knows their ticket's link, so that one takes a press."""
    ticket = access.get_own_ticket(request.user, ticket_id)
    if not ticket.is_strangers_word:
        pending.confirm_identity(ticket=ticket, actor=request.user)
    return redirect("portal:ticket", ticket_id)
