from urllib.parse import urlsplit

from django.conf import settings
from django.core.mail import EmailMessage
from django.template.loader import render_to_string

from tickets.mail.links import solved_url
from tickets.models import Message, Party


def compose(message: Message) -> EmailMessage:
    ticket = message.ticket
    host = urlsplit(settings.SITE_URL).hostname
    # The opening time keeps ids apart from those of an earlier installation on the same host.
    thread = f"ticket-{ticket.pk}.{ticket.created_at:%Y%m%d%H%M%S%f}"
    headers = {"Message-ID": f"<message-{message.pk}.{thread}@{host}>", "References": f"<{thread}@{host}>"}
    if message.author_role != Party.STAFF:
        headers["Auto-Submitted"] = "auto-replied"
    context = {"message": message, "solved_url": solved_url(ticket) if message.offers_solution else ""}
    return EmailMessage(
        subject=f"[#{ticket.pk}] {ticket.subject}",
        body=render_to_string("mail/reply.txt", context),
        to=[ticket.requester.email],
        headers=headers,
    )
