"""Finds the customer of an export or an erasure, and what counts as theirs when addresses change hands."""

from django.db.models import Q, QuerySet

from support.errors import Refused
from support.models import User
from tickets.models import IncomingMail


def addresses_of(customer: User) -> set[str]:
    """Returns their present and former addresses, but none that another user now holds."""
    held = {customer.email, *customer.history.values_list("email", flat=True)}
    others = User.objects.filter(email__in=held).exclude(pk=customer.pk)
    return held - set(others.values_list("email", flat=True))


def names_of(customer: User) -> set[str]:
    """Returns their present and former names."""
    return {customer.name, *customer.history.values_list("name", flat=True)} - {""}


def mail_from(customer: User) -> QuerySet[IncomingMail]:
    """Mail that became a message is its author's, whoever has had the address since."""
    return IncomingMail.objects.filter(
        Q(message__author=customer) | Q(message=None, sender__in=addresses_of(customer))
    )


def customer_named(email_or_number: str) -> User:
    """Looks up the customer that a management command was given."""
    text = email_or_number.strip().lower()
    is_number = text.isdecimal() and len(text) < 19
    customer = (User.objects.filter(pk=int(text)) if is_number else User.objects.filter(email=text)).first()
    if customer is None:
        raise Refused(f"There is no customer “{text}”.")
    if customer.on_team:
        raise Refused(f"{customer.email} is on the team, not a customer.")
    return customer
