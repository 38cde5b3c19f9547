from functools import partial

from django.db import transaction
from django.db.models import Q

from support.models import User
from tickets.models import IncomingMail, OutgoingMail


def erase_mail_of(customer: User) -> None:
    """Their mail in and out, and the bounces of it. Call it while they still have their address."""
    incoming = IncomingMail.objects.filter(
        Q(sender=customer.email) | Q(bounced_address=customer.email) | Q(ticket__requester=customer)
    )
    for mail in incoming.only("raw"):
        # Not before: a rollback would bring the row back without its file.
        transaction.on_commit(partial(mail.raw.storage.delete, mail.raw.name), robust=True)
    incoming.delete()
    OutgoingMail.objects.filter(recipient=customer).delete()
