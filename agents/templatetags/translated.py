from django import template

from agents.models import Translation
from tickets.models import Ticket

register = template.Library()


@register.filter
def in_language_of(text: str, ticket: Ticket) -> str:
    """Gives an admin's words as the ticket's customer reads them."""
    return Translation.of_text(ticket, text)
