from django.http import HttpResponse
from django.shortcuts import render
from rest_framework import serializers

from agents.duplicates import offers
from agents.duplicates.finding import likely_for_staff
from support.api.inputs import Input
from support.models import SignedInRequest
from tickets import access
from tickets.access import team_only
from tickets.api.views import action_view
from tickets.desk.sidebar import sidebar_for


@team_only
def likely_duplicates(request: SignedInRequest, ticket_id: int) -> HttpResponse:
    """A page of its own, from which the ticket's side panel takes the list."""
    ticket = access.get_ticket(request.user, ticket_id)
    ids = [match.report.ticket_id for match in likely_for_staff(ticket)]
    found = access.visible_tickets(request.user).in_bulk(ids)
    duplicates = [found[pk] for pk in ids if pk in found]
    context = {"ticket": ticket, "duplicates": duplicates, **sidebar_for(request.user)}
    return render(request, "agents/duplicates.html", context)


class LinkSerializer(Input):
    issue = serializers.IntegerField(help_text="The `id` of the `known_issue` in the ticket's `pending`.")
    accept = serializers.BooleanField()


answer_offer = action_view(
    offers.answer, "Accept or decline a known issue", takes=LinkSerializer, staff_only=False
)
