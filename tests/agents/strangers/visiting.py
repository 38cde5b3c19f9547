"""What a stranger does in the widget."""

import re

from django.core import mail

from agents.models import Chat
from tests import widget
from tests.agents.chats.chatting import QUESTION
from tests.agents.driving import work
from tests.pages import Page
from tickets.mail import outbox
from tickets.models import Ticket

PAT = "pat@example.org"


def arrive(product, network="203.0.113.1", **fields):
    frame = widget.stranger(product, **fields)
    frame.defaults["REMOTE_ADDR"] = network
    return frame


def leave(frame, email=PAT, *, url="/tickets/new/", **typed):
    """Gives the page that follows the form."""
    typed = {"subject": "Not syncing", "body": QUESTION, "email": email} | typed
    return Page.open(frame, url).press("Open ticket", **typed)


def latest_ticket():
    return Ticket.objects.latest("id")


def ask(frame, question=QUESTION):
    page = Page.open(frame, "/").press("Ask", question=question)
    work()
    return page


def start_chat(frame, question=QUESTION):
    """The model's first answer must leave the question open. The chat's first turn is still to come."""
    page = ask(frame, question).reload().press("Get help with this")
    return page, Chat.objects.latest("pk")


def sent():
    """What the outbox has sent since the last call."""
    mail.outbox.clear()
    outbox.send_due()
    return list(mail.outbox)


def ask_for_code(frame, email=PAT, url="/confirm/"):
    return Page.open(frame, url).press("Email me a code", email=email)


def mailed_code():
    found = re.search(r"^[A-Z]{4}-[A-Z]{4}$", mail.outbox[-1].body, re.MULTILINE)
    return found and found[0]


def confirm(frame, email=PAT):
    """Gives the frame with the customer's token."""
    ask_for_code(frame, email)
    return widget.Frame(frame.post("/confirm/code/", {"code": mailed_code()})["Widget-Visit"])
