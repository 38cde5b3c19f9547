"""Deletes what is no longer needed of strangers."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import PROTECT
from django.dispatch import receiver
from django.utils import timezone

from support.models import User
from support.visits.tokens import LIFETIMES, Proof
from tickets import signals
from tickets.models import AddressCode, Tally, UnsentForm
from tickets.records.addresses import addresses_of
from tickets.strangers import codes

KEPT_FOR = LIFETIMES[Proof.NONE] + timedelta(days=1)  # By then their visit has ended.
AT_ONCE = 500


def delete_expired() -> None:
    Tally.objects.filter(day__lt=timezone.localdate()).delete()
    AddressCode.objects.filter(sent_at__lt=timezone.now() - codes.LIFETIME).delete()
    # A ticket or a chat protects its stranger.
    left_nothing = {each.name: None for each in User._meta.related_objects if each.on_delete is PROTECT}
    gone = User.objects.filter(is_stranger=True, created_at__lt=timezone.now() - KEPT_FOR, **left_nothing)
    while ids := list(gone.values_list("pk", flat=True)[:AT_ONCE]):
        with transaction.atomic():
            User.objects.filter(pk__in=ids).delete()
            User.history.filter(id__in=ids).delete()  # The deletion wrote these.


@receiver(signals.erased)
def _erase_the_typed_address(customer: User, **kwargs: Any) -> None:
    addresses = addresses_of(customer)
    AddressCode.objects.filter(email__in=addresses).delete()
    for address in addresses:
        UnsentForm.objects.filter(fields__email__iexact=address).delete()
    UnsentForm.objects.filter(user__left_tickets__requester=customer).delete()
