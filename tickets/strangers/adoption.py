"""What a stranger has begun becomes a customer's, once they prove who they are."""

from typing import Any

from django.db import transaction
from django.dispatch import receiver

from support.models import User
from support.visits import stranger_identified
from tickets import actions, signals
from tickets.models import AddressCode, Ticket


@receiver(stranger_identified)
@transaction.atomic
def adopt(*, stranger: User, customer: User, **kwargs: Any) -> None:
    """A ticket that they left for another address stays as it is, and so does the chat behind it."""
    left = Ticket.objects.filter(left_by=stranger, requester=customer).order_by("id")
    list(left.select_for_update(no_key=True))
    # This ends the stranger's visit. Their row stays for now, because a running step may still read it.
    if not User.objects.filter(pk=stranger.pk, is_stranger=True, is_active=True).update(is_active=False):
        return  # Another request was quicker.
    tickets = list(left)  # It includes any that they left meanwhile.
    signals.adopted.send(User, stranger=stranger, customer=customer, tickets=tickets)
    for ticket in tickets:
        actions.confirm_identity(ticket=ticket, actor=customer)
    left.update(left_by=None)
    stranger.unsent_forms.exclude(key__in=customer.unsent_forms.values("key")).update(user=customer)
    AddressCode.objects.filter(stranger=stranger).delete()
