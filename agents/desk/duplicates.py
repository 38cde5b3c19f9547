from django.http import HttpResponse
from django.shortcuts import render

from agents.duplicates.search import likely_for_staff
from support.models import SignedInRequest
from tickets import access
from tickets.access import team_only
from tickets.desk.sidebar import sidebar_for


@team_only
def likely_duplicates(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    """The ticket's side panel loads its list from this page."""
    ticket = access.get_ticket(request.user, ticket_id)
    ids = [report.ticket_id for report in likely_for_staff(ticket)]
    found = access.visible_tickets(request.user).in_bulk(ids)
    duplicates = [found[pk] for pk in ids if pk in found]
    context = {"ticket": ticket, "duplicates": duplicates, **sidebar_for(request.user)}
    return render(request, "agents/duplicates.html", context)
