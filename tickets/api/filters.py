from typing import Any

import django_filters as filters
from django.db.models import QuerySet

from support.api.auth import caller
from support.models import Product
from tickets import access, search
from tickets.api.serializers import PRIORITIES
from tickets.models import Ticket
from tickets.queues import QUEUES

Tickets = QuerySet[Ticket]


class TicketFilter(filters.FilterSet):
    STAFF_ONLY = ["queue", "assignee", "handoff_reason"]

    q = filters.CharFilter(
        method="search", help_text="Words that must all be found in the ticket, as in the desk's search."
    )
    product = filters.ModelChoiceFilter(queryset=Product.objects.all(), to_field_name="slug")
    category = filters.CharFilter("category__name", "iexact")
    priority = filters.TypedChoiceFilter(choices=[(name, name) for name in PRIORITIES], coerce=PRIORITIES.get)
    requester = filters.CharFilter("requester__email", method="by_address")
    assignee = filters.CharFilter("assignee__email", method="by_address")
    queue = filters.ChoiceFilter(
        method="in_queue", choices=[(key, queue.label) for key, queue in QUEUES.items()]
    )

    class Meta:
        model = Ticket
        fields = ["status", "handler", "resolved_by", "handoff_reason", "is_spam"]

    def filter_queryset(self, queryset: Tickets) -> Any:
        # A filter on a hidden field would give its value away.
        if any(self.form.cleaned_data[name] for name in self.STAFF_ONLY):
            access.require_team(caller(self.request))
        return super().filter_queryset(queryset)

    def search(self, tickets: Tickets, name: str, text: str) -> Tickets:
        return search.matching(tickets, text, user=caller(self.request))

    def by_address(self, tickets: Tickets, name: str, email: str) -> Tickets:
        return tickets.filter(**{name: email.lower()})  # iexact would read every user

    def in_queue(self, tickets: Tickets, name: str, key: str) -> Tickets:
        return QUEUES[key].of(tickets, caller(self.request).pk)
