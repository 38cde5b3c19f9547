"""Staff at a ticket's page, asking the AI for drafts."""

from agents.models import Suggestion

REPLY = "Choose Resume in the tray menu."


def set_mode(product, mode):
    product.mode = mode
    product.save()


def press(desk, ticket, action, **typed):
    url = ticket.get_absolute_url()
    return desk.post(url, {"action": action, "seen": ticket.events.latest("id").pk, **typed}, follow=True)


def page(desk, ticket):
    return desk.get(ticket.get_absolute_url()).text


def suggestion_of(ticket):
    return Suggestion.objects.filter(session__ticket=ticket).latest("id")


def heard_by_customer(ticket):
    return list(ticket.messages.filter(internal=False).exclude(author_role="customer"))
