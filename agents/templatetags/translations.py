"""What a ticket's page in the desk shows of translations. An English ticket's page makes no query for it."""

from typing import Any

from django import template

from agents.translator import actions
from support import languages
from support.models import Product, User
from tickets.models import Ticket

register = template.Library()


@register.filter
def language_to_translate(ticket: Ticket) -> str:
    """Names the ticket's language if the AI can translate it for staff, and is empty otherwise."""
    can_translate = actions.is_foreign(ticket) and ticket.product.mode != Product.Mode.OFF
    return languages.name_of(ticket.language) if can_translate else ""


@register.simple_tag
def translations_on(ticket: Ticket, user: User) -> dict[str, Any]:
    return {
        "of_thread": actions.of_thread(ticket).select_related("session").last(),
        "has_untranslated": actions.untranslated(ticket).exists(),
        "of_reply": actions.waiting_reply(ticket, user),
    }
