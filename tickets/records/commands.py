from support.errors import Refused
from support.models import User


def customer_named(email_or_number: str) -> User:
    """For the commands' argument."""
    text = email_or_number.strip().lower()
    is_number = text.isdecimal() and len(text) < 19
    customer = (User.objects.filter(pk=int(text)) if is_number else User.objects.filter(email=text)).first()
    if customer is None:
        raise Refused(f"There is no customer “{text}”.")
    if customer.on_team:
        raise Refused(f"{customer.email} is on the team, not a customer.")
    return customer
